import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

function findRoot(folder: string): string {
  if (existsSync(join(folder, "wrangler.toml"))) return folder;
  if (dirname(folder) === folder) throw new Error("Sallyport's wrangler.toml is missing.");
  return findRoot(dirname(folder));
}

// This code runs both from src/ and bundled in dist/, at different depths.
const ROOT = findRoot(dirname(fileURLToPath(import.meta.url)));

export function projectPath(...parts: string[]): string {
  return join(ROOT, ...parts);
}
