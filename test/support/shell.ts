import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import type { Tenant } from "./tenant.ts";

interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
}

interface Shell {
  /** The home and the working folder. */
  home: string;
  start(line: string, input?: string): { child: ChildProcess; output: Outcome; ended: Promise<Outcome> };
  run(line: string, input?: string): Promise<Outcome>;
  json(line: string, input?: string): Promise<{ code: number | null; data: any }>;
}

/** Runs the built CLI in an empty home, with a tenant's server and key in the environment if one is given. */
export async function newShell(tenant?: Tenant, variables: Record<string, string> = {}): Promise<Shell> {
  const home = await mkdtemp(join(tmpdir(), "sallyport-shell-"));
  onTestFinished(() => rm(home, { recursive: true, force: true }));
  const server = tenant && { SALLYPORT_URL: tenant.stack.base_url, SALLYPORT_API_KEY: tenant.key };
  const env = { HOME: home, XDG_CONFIG_HOME: join(home, "config"), ...server, ...variables };

  const start: Shell["start"] = (line, input = "") => {
    const child = spawn(process.execPath, [resolve("dist/cli.js"), ...line.split(" ")], { env, cwd: home });
    onTestFinished(() => void child.kill("SIGKILL"));
    const output: Outcome = { code: null, stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
      });
    }
    child.stdin.on("error", () => {}).end(input);
    return { child, output, ended: once(child, "close").then(([code]) => ({ ...output, code })) };
  };
  const run: Shell["run"] = (line, input) => start(line, input).ended;
  const json: Shell["json"] = async (line, input) => {
    const { code, stdout } = await run(`${line} --json`, input);
    return { code, data: JSON.parse(stdout) };
  };
  return { home, start, run, json };
}
