import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const DIRECTORY = process.env.REFERENCE_DATA ?? fileURLToPath(new URL("../../../shared/data", import.meta.url));

/** Other publishers' files, which the repository does not hold. A test that reads them says `test.runIf` of this. */
export const hasReferenceData = existsSync(DIRECTORY);

if (!hasReferenceData) console.warn(`Tests that need reference data are skipped: ${DIRECTORY} does not exist.`);

export function referenceFile(path: string): Buffer {
  return readFileSync(join(DIRECTORY, path));
}

/** The rows of a tab-separated file, by the names in its header. */
export function referenceTable(path: string): Record<string, string>[] {
  const lines = referenceFile(path).toString().split(/\r?\n/).filter(Boolean);
  const [names = [], ...rows] = lines.map((line) => line.split("\t"));
  return rows.map((cells) => Object.fromEntries(names.map((name, column) => [name, cells[column] ?? ""])));
}
