import { appendFileSync, renameSync, statSync } from "node:fs";

const ROTATE_AT_BYTES = 64 * 1024 * 1024;

export type WriteLog = (line: string) => void;

/** Appends JSON lines to `file`, and keeps one older file beside it. Plain text is wrapped as a warning. */
export function openLog(file: string): WriteLog {
  appendFileSync(file, "", { mode: 0o600 });
  let size = statSync(file).size;
  return (line) => {
    const entry = line.startsWith('{"')
      ? line
      : JSON.stringify({ time: new Date().toISOString(), level: "warn", source: "runtime", message: line });
    try {
      if (size > ROTATE_AT_BYTES) {
        size = 0;
        renameSync(file, `${file}.1`);
      }
      appendFileSync(file, `${entry}\n`, { mode: 0o600 });
      size += entry.length + 1;
    } catch {
      // A full disk must not take the service down by way of its log.
      console.error(entry);
    }
  };
}
