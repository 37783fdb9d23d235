import { Client, neonConfig, Pool } from "@neondatabase/serverless";
import { drizzle } from "drizzle-orm/neon-serverless";
import { ServiceDown } from "../core/ports.ts";
import type { Settings } from "../core/settings.ts";
import { SECOND } from "../core/time.ts";
import { type Database, postgresFault } from "../db/database.ts";

const CONNECT_TIMEOUT = 10 * SECOND;
const STATEMENT_TIMEOUT = 60 * SECOND;
const DEADLOCK = "40P01";
const DEADLOCK_ATTEMPTS = 3;

export interface Postgres {
  db: Database;
  transaction<Result>(work: (db: Database) => Promise<Result>): Promise<Result>;
}

/**
 * Single statements go over HTTP, so the pool never holds a connection and can serve every request of an isolate.
 * A transaction opens a WebSocket of its own and closes it.
 */
export function connectPostgres(settings: Pick<Settings, "DATABASE_URL" | "NEON_PROXY_URL">): Postgres {
  neonConfig.poolQueryViaFetch = true;
  neonConfig.fetchFunction = fetchStatement;
  if (settings.NEON_PROXY_URL) {
    const proxy = new URL(settings.NEON_PROXY_URL);
    neonConfig.fetchEndpoint = `${settings.NEON_PROXY_URL}/sql`;
    neonConfig.wsProxy = () => `${proxy.host}/v2`;
    neonConfig.useSecureWebSocket = proxy.protocol === "https:";
  }
  const connectionString = settings.DATABASE_URL;
  return {
    db: drizzle(new Pool({ connectionString }), { casing: "snake_case" }),
    async transaction(work) {
      for (let attempt = 1; ; attempt++) {
        try {
          return await runTransaction(connectionString, work);
        } catch (error) {
          if (postgresFault(error)?.code !== DEADLOCK || attempt === DEADLOCK_ATTEMPTS) throw error;
        }
      }
    },
  };
}

async function fetchStatement(url: string, init: RequestInit): Promise<Response> {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), STATEMENT_TIMEOUT);
  try {
    return await fetch(url, { ...init, signal: controller.signal });
  } finally {
    clearTimeout(timer);
  }
}

async function runTransaction<Result>(
  connectionString: string,
  work: (db: Database) => Promise<Result>,
): Promise<Result> {
  const client = new Client({
    connectionString,
    connectionTimeoutMillis: CONNECT_TIMEOUT,
    query_timeout: STATEMENT_TIMEOUT,
  });
  // A lost socket also fails the statement that waits on it; with no listener it would throw a second time.
  client.on("error", () => {});
  try {
    await client.connect().catch(() => {
      throw new ServiceDown("database", "no connection");
    });
    return await drizzle(client, { casing: "snake_case" }).transaction(work);
  } finally {
    client.end().catch(() => {});
  }
}
