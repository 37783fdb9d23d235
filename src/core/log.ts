import { DrizzleQueryError } from "drizzle-orm";
import { postgresFault } from "../db/database.ts";
import type { Settings } from "./settings.ts";

type Level = Settings["LOG_LEVEL"];
type Fields = Record<string, unknown>;

export type Log = Record<Level, (message: string, fields?: Fields) => void>;

const LEVELS: Level[] = ["info", "warn", "error"];

/** Writes one JSON object a line. A field named `error` is reduced to what is safe to keep. */
export function createLog(threshold: Level, base: Fields): Log {
  const writer =
    (level: Level) =>
    (message: string, fields: Fields = {}): void => {
      if (LEVELS.indexOf(level) < LEVELS.indexOf(threshold)) return;
      const error = "error" in fields ? describe(fields.error) : undefined;
      console.log(JSON.stringify({ time: new Date().toISOString(), level, message, ...base, ...fields, error }));
    };
  return { info: writer("info"), warn: writer("warn"), error: writer("error") };
}

function describe(error: unknown): Fields {
  const fault = postgresFault(error);
  // Messages of class 22, data exceptions, quote the offending value.
  if (fault) return { ...fault, message: fault.code.startsWith("22") ? fault.message.split(/[:"]/)[0] : fault.message };
  // Drizzle's own message lists the statement's parameters.
  if (error instanceof DrizzleQueryError) return describe(error.cause);
  if (error instanceof Error) return { name: error.name, message: error.message, stack: error.stack };
  return { message: "A value that is no Error was thrown" };
}
