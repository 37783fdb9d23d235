// Fills a data folder through this version's own API, and packs it as a fixture of the upgrade test.
import "./build.mjs";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { brotliCompressSync, constants } from "node:zlib";
import { zipSync } from "fflate";
import { ROOT } from "./lib/project.mjs";
import { answersOf, seed } from "./lib/seed.mjs";

/** Below the range of ports that systems hand out, so that it is free when a test opens the folder again. */
const PRACTICE_PORT = "18471";
/** Written anew at each start. */
const LEFT_OUT = ["sallyport.log", "settings.json"];

const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const out = join(ROOT, "test/upgrade/fixtures", `${version}.zip.br`);
if (existsSync(out)) {
  console.error(`${out} exists. A released version's fixture never changes: raise the version in package.json.`);
  process.exit(1);
}

async function fill(dataDir) {
  writeFileSync(join(dataDir, "practice-port"), PRACTICE_PORT);
  const args = [join(ROOT, "dist/cli.js"), "serve", "--json", "--port", "0", "--data", dataDir];
  const env = { PATH: process.env.PATH, WEBHOOK_PRIVATE_CIDRS: "127.0.0.1/32" };
  const stack = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(stack, "exit");
  try {
    const [line] = await Promise.race([once(createInterface({ input: stack.stdout }), "line"), ended]);
    if (typeof line !== "string") throw new Error("The stack did not start.");
    const ready = JSON.parse(line);
    const { paths, ...facts } = await seed(ready, JSON.parse(readFileSync(join(dataDir, "settings.json"), "utf8")));
    return { ...facts, answers: await answersOf(ready, paths) };
  } finally {
    stack.kill();
    await ended;
  }
}

function pack(dataDir, facts) {
  const entries = { "facts.json": Buffer.from(JSON.stringify(facts)) };
  for (const name of readdirSync(dataDir, { recursive: true }).sort()) {
    const path = join(dataDir, name);
    const kind = statSync(path);
    if (kind.isDirectory()) entries[`data/${name}/`] = new Uint8Array();
    else if (kind.isFile() && !LEFT_OUT.includes(name)) entries[`data/${name}`] = readFileSync(path);
  }
  // The database's files repeat each other, which only one compression over all of them finds.
  const params = { [constants.BROTLI_PARAM_QUALITY]: 10, [constants.BROTLI_PARAM_LGWIN]: 24 };
  return brotliCompressSync(zipSync(entries, { level: 0 }), { params });
}

const dataDir = mkdtempSync(join(tmpdir(), "sallyport-seed-"));
try {
  writeFileSync(out, pack(dataDir, await fill(dataDir)));
  console.log(`Wrote ${out}: ${Math.round(statSync(out).size / 1024)} KB`);
} finally {
  rmSync(dataDir, { recursive: true, force: true });
}
