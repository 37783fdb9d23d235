import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, truncateSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

export interface Journal<Entry> {
  /** Once this returns, the entries outlive the process. */
  append(entries: Entry[]): void;
  /** Replaces the whole file in one step. */
  rewrite(entries: Entry[]): void;
  length(): number;
}

const NEWLINE = 10;
const toLines = (entries: unknown[]) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");

/** An append-only file of JSON lines, replayed oldest first. A last line that a crash tore is cut off. */
export function openJournal<Entry>(path: string, replay: (entry: Entry) => void): Journal<Entry> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  let length = 0;
  let start = 0;
  for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
    length++;
    try {
      replay(JSON.parse(bytes.toString("utf8", start, end)));
    } catch {
      console.error(`Skipped line ${length} of ${path}, which is damaged.`);
    }
    start = end + 1;
  }
  if (start < bytes.length) truncateSync(path, start);

  return {
    append(entries) {
      appendFileSync(path, toLines(entries), { mode: 0o600 });
      length += entries.length;
    },
    rewrite(entries) {
      writeFileSync(`${path}.new`, toLines(entries), { mode: 0o600, flush: true });
      renameSync(`${path}.new`, path);
      length = entries.length;
    },
    length: () => length,
  };
}
