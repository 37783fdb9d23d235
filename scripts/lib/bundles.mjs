import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { ROOT, readJson, say } from "./project.mjs";

const WORKERS = ["api", "stream", "jobs", "render"];
// The lock file stands for everything under node_modules.
const COMMON_INPUTS = ["package-lock.json", "tsconfig.base.json", "tsconfig.json", "scripts/lib/bundles.mjs"];
const WRANGLER_ENV = {
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  WRANGLER_WRITE_LOGS: "false",
  // Printing the banner asks the npm registry for a newer version.
  WRANGLER_HIDE_BANNER: "true",
};

async function bundleWorker(name) {
  const folder = join(ROOT, "dist/workers", name);
  const draft = `${folder}.new`;
  const metafile = join(draft, "meta.json");
  rmSync(draft, { recursive: true, force: true });
  const wrangler = fileURLToPath(new URL("bin/wrangler.js", import.meta.resolve("wrangler/package.json")));
  const args = [wrangler, "deploy", "--dry-run", "--env", name, "--outdir", draft, "--metafile", metafile];
  await promisify(execFile)(process.execPath, args, { cwd: ROOT, env: { ...process.env, ...WRANGLER_ENV } });
  const { inputs } = readJson(metafile);
  rmSync(metafile);
  rmSync(folder, { recursive: true, force: true });
  renameSync(draft, folder);
  return ["wrangler.toml", ...Object.keys(inputs)];
}

async function bundleCli() {
  const esbuild = await import("esbuild");
  rmSync(join(ROOT, "dist/chunks"), { recursive: true, force: true });
  const { metafile } = await esbuild.build({
    absWorkingDir: ROOT,
    entryPoints: { cli: "src/cli/main.ts" },
    outdir: "dist",
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    // Without splitting, every command would load every package at start.
    splitting: true,
    packages: "external",
    platform: "node",
    format: "esm",
    target: "node20",
    metafile: true,
    logLevel: "silent",
  });
  await esbuild.stop();
  return Object.keys(metafile.inputs);
}

function fingerprint(files) {
  const hash = createHash("sha256");
  for (const file of files) {
    const path = resolve(ROOT, file);
    hash.update(`${file}\0`).update(existsSync(path) ? readFileSync(path) : "missing");
  }
  return hash.digest("hex");
}

async function refresh({ name, output, bundle }) {
  const stampFile = join(ROOT, "dist/stamps", `${name}.json`);
  const stamp = readJson(stampFile);
  if (stamp && existsSync(join(ROOT, output)) && stamp.fingerprint === fingerprint(stamp.inputs)) return;

  say(`Building ${name}...`);
  rmSync(stampFile, { force: true });
  const started = Date.now();
  const read = await bundle(name).catch((error) => {
    throw new Error(`Building ${name} failed.\n${error.stderr || error.message}`);
  });
  const inputs = [...COMMON_INPUTS, ...read.filter((file) => !file.includes("node_modules/")).map(sourceOf)].filter(
    (file) => existsSync(resolve(ROOT, file)),
  );
  // A file saved during the build may not be in the bundle.
  const savedMeanwhile = (time) => time >= started && time <= Date.now();
  if (inputs.some((file) => savedMeanwhile(statSync(resolve(ROOT, file)).mtimeMs))) return;
  writeFileSync(`${stampFile}.new`, JSON.stringify({ inputs, fingerprint: fingerprint(inputs) }));
  renameSync(`${stampFile}.new`, stampFile);
}

/** esbuild lists a JSON import as `package.json with { type: 'json' }`. */
function sourceOf(input) {
  return input.replace(/ with \{.*$/, "");
}

/** Rebuilds each bundle whose inputs changed, two at a time. */
export async function refreshBundles() {
  mkdirSync(join(ROOT, "dist/stamps"), { recursive: true });
  const waiting = [
    ...WORKERS.map((name) => ({ name, output: `dist/workers/${name}/${name}.js`, bundle: bundleWorker })),
    { name: "cli", output: "dist/cli.js", bundle: bundleCli },
  ];
  const lane = async () => {
    while (waiting.length > 0) await refresh(waiting.shift());
  };
  const failed = (await Promise.allSettled([lane(), lane()])).find(({ status }) => status === "rejected");
  if (failed) throw failed.reason;
}
