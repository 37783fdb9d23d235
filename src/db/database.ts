import { type SQL, sql } from "drizzle-orm";
import type { NeonQueryResultHKT } from "drizzle-orm/neon-serverless";
import type { PgDatabase } from "drizzle-orm/pg-core";

export type Database = PgDatabase<NeonQueryResultHKT>;

/** The row of a statement that always returns one, such as an insert. */
export function one<Row>(rows: Row[]): Row {
  const [row] = rows;
  if (row === undefined) throw new Error("A statement returned no row");
  return row;
}

/** In an upsert, the value that the insert proposed. */
export function excluded(column: string): SQL {
  return sql`excluded.${sql.identifier(column)}`;
}

export interface PostgresFault {
  code: string;
  message: string;
  constraint?: string;
}

/** The server's own error behind Drizzle's wrapper, whose message holds the statement's parameters. */
export function postgresFault(error: unknown): PostgresFault | null {
  for (let cause = error; cause instanceof Error; cause = cause.cause) {
    if ("code" in cause && typeof cause.code === "string" && /^[0-9A-Z]{5}$/.test(cause.code)) {
      const constraint = "constraint" in cause && typeof cause.constraint === "string" ? cause.constraint : undefined;
      return { code: cause.code, message: cause.message, constraint };
    }
  }
  return null;
}

export function violates(error: unknown, constraint: string): boolean {
  return postgresFault(error)?.constraint === constraint;
}

/** Splits rows so that one statement stays well under Postgres's 65,535 parameters. */
export function* batches<Item>(items: Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

const LOCKS = { ingest: 1, run_slots: 2, spend: 20, models: 21, fonts: 30 } as const;

/** Makes transactions that do the same thing for one owner wait for each other. It ends with the transaction. */
export async function lockFor(db: Database, purpose: keyof typeof LOCKS, ownerId: number): Promise<void> {
  await db.execute(sql`select pg_advisory_xact_lock(${LOCKS[purpose]}::int, ${ownerId}::int)`);
}
