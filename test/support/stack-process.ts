import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { SETTING_NAMES } from "../../src/core/settings.ts";
import { projectPath } from "../../src/local/paths.ts";
import type { Ready } from "../../src/local/stack.ts";
import { realBucket } from "./bucket.ts";
import { createTestDatabase } from "./stack-database.ts";

export interface StackFacts extends Ready {
  settings: Record<string, string>;
  realPostgres: boolean;
  dataDir: string;
  logFile: string;
  pid: number;
}

export interface StackOptions {
  dataDir?: string;
  port?: number;
  env?: Record<string, string>;
}

export interface StackProcess {
  /** Starts the stack, on the same data each time. Rejects with what it printed if it ends before it is ready. */
  start(env?: Record<string, string>): Promise<StackFacts>;
  /** Signals the Node process alone, and resolves with its exit code. */
  end(signal: NodeJS.Signals): Promise<number | null>;
  /** Stops the stack, and removes the database and folder that were made for it. */
  discard(): Promise<void>;
}

/** V8 would spend seconds on optimising the parts of PGlite that run only at a start. */
const LATE_OPTIMISING = "--wasm-tiering-budget=100000000";

/** A developer's own settings must not point a test at a real service. */
export function cleanEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !SETTING_NAMES.includes(name)));
}

/** Stacks number their users alike, so on one Redis server each needs keys of its own. */
export function ownRedisUrl(): string | undefined {
  if (!process.env.REDIS_URL) return undefined;
  const url = new URL(process.env.REDIS_URL);
  url.searchParams.set("keyPrefix", `${randomUUID()}:`);
  return url.href;
}

export async function prepareStack(options: StackOptions = {}): Promise<StackProcess> {
  const dataDir = options.dataDir ?? (await mkdtemp(join(tmpdir(), "sallyport-test-")));
  const database = options.env?.DATABASE_URL === undefined ? await createTestDatabase() : undefined;
  const servers = { DATABASE_URL: database?.url, REDIS_URL: ownRedisUrl(), ...realBucket() };
  let child: ChildProcess | undefined;

  async function start(changes: Record<string, string> = {}): Promise<StackFacts> {
    const env = { ...cleanEnvironment(), ...servers, ...options.env, ...changes };
    const args = [projectPath("dist/cli.js"), "serve", "--json", "--data", dataDir, "--port", `${options.port ?? 0}`];
    // The IPC channel closes if the test process dies, and the stack then stops by itself.
    child = spawn(process.execPath, [LATE_OPTIMISING, ...args], { env, stdio: ["ignore", "pipe", "pipe", "ipc"] });
    return {
      ...(await readyLine(child)),
      settings: JSON.parse(await readFile(join(dataDir, "settings.json"), "utf8")),
      realPostgres: Boolean(env.DATABASE_URL),
      dataDir,
      logFile: join(dataDir, "sallyport.log"),
      pid: child.pid!,
    };
  }

  async function end(signal: NodeJS.Signals): Promise<number | null> {
    if (child?.exitCode === null && child.signalCode === null) {
      child.kill(signal);
      await once(child, "exit");
    }
    return child?.exitCode ?? null;
  }

  async function discard(): Promise<void> {
    await end("SIGTERM");
    await database?.drop();
    if (!options.dataDir) await rm(dataDir, { recursive: true, force: true, maxRetries: 3 });
  }

  return { start, end, discard };
}

export function readyLine(child: ChildProcess): Promise<Ready> {
  let errors = "";
  child.stderr!.on("data", (chunk) => {
    errors += chunk;
  });
  return new Promise<string>((resolve, reject) => {
    createInterface({ input: child.stdout! }).once("line", resolve);
    child.once("close", (code) => reject(new Error(`The stack ended with code ${code}: ${errors}`)));
  }).then((line) => {
    child.stderr!.pipe(process.stderr, { end: false });
    return JSON.parse(line);
  });
}
