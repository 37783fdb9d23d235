import { protocol } from "@electric-sql/pglite";

/** One Postgres connection, lent to one client at a time. */
export interface Connection {
  /** Sends wire messages that end in Sync or Query, and returns the answer up to ReadyForQuery. */
  exchange(messages: Uint8Array): Promise<Buffer>;
  release(broken: boolean): void;
}

export interface Backend {
  acquire(): Promise<Connection>;
  close(): Promise<void>;
}

const IDLE = "I".charCodeAt(0);

/** A client's view of a transaction-mode pooler: it holds a connection only while a transaction is open. */
export class Session {
  readonly #backend: Backend;
  #held: Connection | undefined;

  constructor(backend: Backend) {
    this.#backend = backend;
  }

  get inTransaction(): boolean {
    return this.#held !== undefined;
  }

  async exchange(messages: Uint8Array): Promise<Buffer> {
    const connection = this.#held ?? (await this.#backend.acquire());
    this.#held = undefined;
    try {
      const answer = await connection.exchange(messages);
      // The last byte of ReadyForQuery is the transaction's status.
      if (answer.at(-1) === IDLE) connection.release(false);
      else this.#held = connection;
      return answer;
    } catch (error) {
      connection.release(true);
      throw error;
    }
  }

  /** Rolls back whatever is open. A connection that cannot is broken, and Postgres rolls it back itself. */
  async end(): Promise<void> {
    if (this.#held) await this.exchange(protocol.serialize.query("ROLLBACK")).catch(() => undefined);
  }
}
