import { Client, neon, neonConfig, Pool } from "@neondatabase/serverless";
import { drizzle } from "drizzle-orm/neon-serverless";
import { ServiceDown } from "../core/ports.ts";
import type { Settings } from "../core/settings.ts";
import { SECOND } from "../core/time.ts";
import { type Database, postgresFault } from "../db/database.ts";
import { SilenceWatch } from "./silence-watch.ts";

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
export function connectPostgres(
  settings: Pick<Settings, "DATABASE_URL" | "NEON_PROXY_URL" | "DATABASE_SILENCE_SECONDS">,
): Postgres {
  neonConfig.poolQueryViaFetch = true;
  const silence = settings.DATABASE_SILENCE_SECONDS * SECOND;
  const watch = new SilenceWatch(silence, (signal) =>
    neon(connectionString).query("select 1", [], { fetchOptions: { signal } }),
  );
  neonConfig.fetchFunction = (url: string, init: RequestInit) => fetchStatement(watch, url, init);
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
          return await runTransaction(watch, connectionString, work);
        } catch (error) {
          if (postgresFault(error)?.code !== DEADLOCK || attempt === DEADLOCK_ATTEMPTS) throw error;
        }
      }
    },
  };
}

async function fetchStatement(watch: SilenceWatch, url: string, init: RequestInit): Promise<Response> {
  // Only the watch's own probe comes with a signal.
  if (init.signal) return fetch(url, init);
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), STATEMENT_TIMEOUT);
  try {
    const response = await watch.over(fetch(url, { ...init, signal: controller.signal }));
    if (response.ok) watch.heard();
    return response;
  } catch (error) {
    controller.abort();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

async function runTransaction<Result>(
  watch: SilenceWatch,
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
    // A pooler signs a client in by itself, so only the answers to statements show that Postgres is there.
    client.on("drain", () => watch.heard());
    return await watch.over(drizzle(client, { casing: "snake_case" }).transaction(work));
  } finally {
    client.end().catch(() => {});
  }
}
