import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";

export interface SavedLogin {
  url: string;
  api_key: string;
  /** Set when `login` made the token. */
  token_id?: number;
}

export function loginsFile(): string {
  const folder = process.env.XDG_CONFIG_HOME ?? "";
  return join(isAbsolute(folder) ? folder : join(homedir(), ".config"), "sallyport", "logins.json");
}

function isLogin(value: Partial<SavedLogin> | null): boolean {
  return typeof value?.url === "string" && typeof value.api_key === "string";
}

/** One for each server, the latest first. */
export function readLogins(): SavedLogin[] {
  let logins: unknown;
  try {
    logins = JSON.parse(readFileSync(loginsFile(), "utf8"));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return [];
    // A parser's message would quote the file, and so the key.
    if (code) throw new Error(`Cannot read ${loginsFile()} (${code}). Check its owner and mode.`);
  }
  if (Array.isArray(logins) && logins.every(isLogin)) return logins;
  throw new Error(`${loginsFile()} is damaged. Delete it, then run \`sallyport login\`.`);
}

export function writeLogins(logins: SavedLogin[]): void {
  const file = loginsFile();
  if (logins.length === 0) {
    rmSync(file, { force: true });
    return;
  }
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${process.pid}`;
  writeFileSync(draft, `${JSON.stringify(logins, null, 2)}\n`, { mode: 0o600, flag: "wx" });
  renameSync(draft, file);
}
