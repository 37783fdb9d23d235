import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export function readJson(file) {
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

/** Progress goes to stderr, because stdout belongs to the command that follows the build. */
export function say(text) {
  process.stderr.write(`${text}\n`);
}
