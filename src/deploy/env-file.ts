import { existsSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";

export type Values = Record<string, string>;

const ASSIGNMENT = /^(?:export\s+)?([A-Za-z_]\w*)\s*=(.*)$/;
const QUOTED = /^(?:"((?:[^"\\]|\\.)*)"|'([^']*)')\s*(?:#.*)?$/;

function unquote(text: string): string | undefined {
  if (!/^\s*["']/.test(text)) return text.replace(/\s#.*/, "").trim();
  const match = QUOTED.exec(text.trim());
  return match?.[1]?.replace(/\\(["\\])/g, "$1") ?? match?.[2];
}

/** Node's and dotenv's parsers skip a line that they cannot read. Here that would look like a missing key. */
export function readEnvFile(file: string): { values: Values; faults: string[] } {
  const values: Values = {};
  const faults: string[] = [];
  const lines = textOf(file).split(/\r\n|\r|\n/);
  if (lines[0]?.includes("\0")) return { values, faults: [`${file} must be saved as UTF-8`] };
  // Trimming also removes a byte order mark.
  for (const [index, line] of lines.map((raw) => raw.trim()).entries()) {
    if (line === "" || line.startsWith("#")) continue;
    const [, name, rest = ""] = ASSIGNMENT.exec(line) ?? [];
    const value = unquote(rest);
    const place = `Line ${index + 1} of ${file}`;
    if (!name) faults.push(`${place} is not NAME=value`);
    else if (value === undefined) faults.push(`${place} has a quote that does not close at the end of its value`);
    else if (value.trim() === "") continue;
    else if ((values[name] ?? value) !== value) faults.push(`${place} gives ${name} a second value`);
    else values[name] = value;
  }
  return { values, faults };
}

/** Adds to the file, whole or not at all, and leaves it readable by its owner alone. */
export function appendToEnvFile(file: string, values: Values): void {
  const text = textOf(file);
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const lines = Object.entries(values).map(([name, value]) => `${name}=${value}`);
  const added = ["", "# Made by the deploy. Keep a copy somewhere safe.", ...lines, ""].join(newline);
  const target = existsSync(file) ? realpathSync(file) : file;
  const draft = `${target}.new`;
  try {
    rmSync(draft, { force: true });
    writeFileSync(draft, text + added, { mode: 0o600, flag: "wx", flush: true });
    renameSync(draft, target);
  } catch (error) {
    throw new Error(`New keys could not be saved to ${file} (${(error as NodeJS.ErrnoException).code}).`);
  }
}

function textOf(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return "";
    throw new Error(`${file} cannot be read (${code}).`);
  }
}
