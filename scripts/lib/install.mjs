import { spawnSync } from "node:child_process";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { ROOT, readJson, say } from "./project.mjs";

function isInstalled() {
  // A linked node_modules belongs to another checkout, and npm ci would empty it.
  if (lstatSync(join(ROOT, "node_modules"), { throwIfNoEntry: false })?.isSymbolicLink()) return true;
  const installed = readJson(join(ROOT, "node_modules/.package-lock.json"))?.packages ?? {};
  return Object.entries(readJson(join(ROOT, "package-lock.json")).packages).every(
    ([path, wanted]) =>
      path === "" || installed[path]?.version === wanted.version || (wanted.optional && !installed[path]),
  );
}

export function install() {
  if (isInstalled()) return;
  say("Installing dependencies...");
  const { status } = spawnSync("npm", ["ci", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"], {
    cwd: ROOT,
    stdio: ["ignore", process.stderr, process.stderr],
    shell: process.platform === "win32",
  });
  if (status !== 0) throw new Error("npm ci failed, so Sallyport's dependencies are not installed.");
}
