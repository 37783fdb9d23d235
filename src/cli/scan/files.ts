import { readFile } from "node:fs/promises";

const CAUSES: Record<string, string> = {
  ENOENT: "it does not exist",
  EISDIR: "it is a folder",
  EACCES: "reading is not allowed",
};

export function readInput(file: string, what: string): Promise<Buffer> {
  return readFile(file).catch((cause: NodeJS.ErrnoException) => {
    throw new Error(`Cannot read ${what} ${file}: ${CAUSES[cause.code ?? ""] ?? cause.code}.`, { cause });
  });
}
