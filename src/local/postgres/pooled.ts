import { protocol } from "@electric-sql/pglite";
import pg from "pg";
import type { Backend, Connection } from "./backend.ts";
import { MessageReader, typeOf } from "./wire.ts";

type Exchange = Connection["exchange"];

const POOL_SIZE = 20;
const CONNECT_TIMEOUT_MS = 30_000;

/** A Postgres server behind warm connections. `pg` does TLS and sign-in; after that, messages pass as they are. */
export async function openPooled(connectionString: string): Promise<Backend> {
  if (!/^postgres(ql)?:\/\//.test(connectionString)) throw new Error("DATABASE_URL must start with postgres://.");
  const pool = new pg.Pool({
    connectionString,
    max: POOL_SIZE,
    idleTimeoutMillis: 0,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
  });
  // The pool drops an idle connection that fails, and the next client gets a new one.
  pool.on("error", () => undefined);
  const exchanges = new WeakMap<pg.PoolClient, Exchange>();

  async function acquire(): Promise<Connection> {
    const client = await pool.connect();
    try {
      const exchange = exchanges.get(client) ?? (await takeOver(client));
      exchanges.set(client, exchange);
      return { exchange, release: (broken) => client.release(broken) };
    } catch (error) {
      client.release(true);
      throw error;
    }
  }

  try {
    (await acquire()).release(false);
  } catch (error) {
    await pool.end();
    const { message, code } = error as NodeJS.ErrnoException;
    throw new Error(`Cannot connect to the Postgres server in DATABASE_URL: ${message || code}.`);
  }
  return { acquire, close: () => pool.end() };
}

async function takeOver(client: pg.PoolClient): Promise<Exchange> {
  const socket = (client as unknown as pg.Client).connection.stream;
  const reader = new MessageReader();
  let answer: Buffer[] = [];
  let waiting: { resolve(answer: Buffer): void; reject(error: Error): void } | undefined;
  const lost = () => new Error("the connection to Postgres was lost");

  // The socket's close event reports the failure to whoever is waiting.
  client.on("error", () => undefined);
  socket.on("close", () => waiting?.reject(lost()));
  socket.removeAllListeners("data").on("data", (chunk: Buffer) => {
    reader.push(chunk);
    for (let message = reader.next(); message; message = reader.next()) {
      answer.push(message);
      if (typeOf(message) !== "Z") continue;
      waiting?.resolve(Buffer.concat(answer));
      answer = [];
    }
  });

  const exchange: Exchange = (messages) =>
    new Promise((resolve, reject) => {
      if (!socket.writable) return reject(lost());
      waiting = { resolve, reject };
      socket.write(messages);
    });
  await exchange(protocol.serialize.query("SET TIME ZONE 'UTC'"));
  return exchange;
}
