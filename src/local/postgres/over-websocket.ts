import type { WebSocket } from "ws";
import { sameSecret } from "../http.ts";
import { type Backend, Session } from "./backend.ts";
import { ASK_FOR_PASSWORD, fatalError, MessageReader, SIGNED_IN, typeOf } from "./wire.ts";

// On PGlite a forgotten transaction would stall every other client for good.
const IDLE_IN_TRANSACTION_MS = 60_000;

/** Speaks the Postgres protocol to one client of Neon's WebSocket transport. */
export function serveClient(backend: Backend, password: string, socket: WebSocket): void {
  const session = new Session(backend);
  const reader = new MessageReader();
  let stage: "startup" | "password" | "queries" | "refused" = "startup";
  let batch: Buffer[] = [];
  let idleTimer: NodeJS.Timeout | undefined;
  let work = Promise.resolve();

  function refuse(code: string, text: string): void {
    stage = "refused";
    socket.send(fatalError(code, text));
    socket.close();
  }

  function enqueue(step: () => Promise<void>): void {
    work = work.then(step).catch((error: Error) => {
      refuse("08006", error.message);
      return session.end();
    });
  }

  async function forward(messages: Buffer): Promise<void> {
    clearTimeout(idleTimer);
    socket.send(await session.exchange(messages));
    if (!session.inTransaction) return;
    idleTimer = setTimeout(() => {
      refuse("25P03", "terminating connection due to idle-in-transaction timeout");
      enqueue(() => session.end());
    }, IDLE_IN_TRANSACTION_MS).unref();
  }

  async function handle(message: Buffer): Promise<void> {
    const type = typeOf(message);
    if (stage === "startup") {
      stage = "password";
      socket.send(ASK_FOR_PASSWORD);
    } else if (stage === "password") {
      if (type !== "p" || !sameSecret(message.subarray(5, -1).toString(), password)) {
        return refuse("28P01", "password authentication failed");
      }
      stage = "queries";
      socket.send(SIGNED_IN);
    } else if (type === "X") {
      socket.close();
    } else if (type === "E" && message.readInt32BE(message.length - 4) > 0) {
      // Such a client waits for rows before it sends Sync, and messages are passed on only at Sync.
      refuse("0A000", "the local gateway does not support fetching a result in parts");
    } else if (type !== "H") {
      batch.push(message);
      if (type !== "S" && type !== "Q") return;
      const messages = Buffer.concat(batch);
      batch = [];
      await forward(messages);
    }
  }

  socket.on("message", (data: Buffer) =>
    enqueue(async () => {
      reader.push(data);
      while (stage !== "refused") {
        const message = reader.next({ typed: stage !== "startup" });
        if (!message) return;
        await handle(message);
      }
    }),
  );
  socket.on("error", () => socket.terminate());
  socket.on("close", () =>
    enqueue(() => {
      clearTimeout(idleTimer);
      return session.end();
    }),
  );
}
