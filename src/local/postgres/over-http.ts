import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { messages, protocol } from "@electric-sql/pglite";
import * as z from "zod";
import { readJson, sameSecret, sendJson } from "../http.ts";
import { type Backend, Session } from "./backend.ts";

const Query = z.object({ query: z.string(), params: z.array(z.string().nullable()).default([]) });
const Body = z.union([Query, z.object({ queries: z.array(Query) })]);

const ISOLATION_LEVELS = new Map([
  ["ReadUncommitted", "READ UNCOMMITTED"],
  ["ReadCommitted", "READ COMMITTED"],
  ["RepeatableRead", "REPEATABLE READ"],
  ["Serializable", "SERIALIZABLE"],
]);

interface Result {
  command: string;
  rowCount: number | null;
  fields: object[];
  rows: (string | null)[][];
  rowAsArray: true;
}

/** Neon's `POST /sql` as its driver uses it: rows are arrays of text, and a batch is one transaction. */
export async function answerQuery(
  backend: Backend,
  password: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  if (!sameSecret(passwordIn(request.headers["neon-connection-string"]), password)) {
    return sendJson(response, 400, { message: "password authentication failed", code: "28P01" });
  }
  const body = Body.safeParse(await readJson(request)).data;
  if (!body) return sendJson(response, 400, { message: "the body must be {query, params} or {queries}" });

  const session = new Session(backend);
  try {
    if ("query" in body) return sendJson(response, 200, await run(session, body.query, body.params));
    await run(session, beginStatement(request.headers));
    const results: Result[] = [];
    for (const { query, params } of body.queries) results.push(await run(session, query, params));
    await run(session, "COMMIT");
    sendJson(response, 200, { results });
  } catch (error) {
    if (!(error instanceof messages.DatabaseError)) throw error;
    sendJson(response, 400, { ...error, message: error.message });
  } finally {
    await session.end();
  }
}

function passwordIn(connectionString: unknown): string | undefined {
  if (typeof connectionString !== "string" || !URL.canParse(connectionString)) return undefined;
  return new URL(connectionString).password;
}

function beginStatement(headers: IncomingHttpHeaders): string {
  const level = ISOLATION_LEVELS.get(String(headers["neon-batch-isolation-level"]));
  const words = ["BEGIN"];
  if (level) words.push(`ISOLATION LEVEL ${level}`);
  if (headers["neon-batch-read-only"] === "true") words.push("READ ONLY");
  if (headers["neon-batch-deferrable"] === "true") words.push("DEFERRABLE");
  return words.join(" ");
}

async function run(session: Session, text: string, values: (string | null)[] = []): Promise<Result> {
  const { serialize } = protocol;
  const answer = await session.exchange(
    Buffer.concat([
      serialize.parse({ text }),
      serialize.bind({ values }),
      serialize.describe({ type: "P" }),
      serialize.execute(),
      serialize.sync(),
    ]),
  );
  const result: Result = { command: "", rowCount: null, fields: [], rows: [], rowAsArray: true };
  // The parser reads a view's whole ArrayBuffer, and small Buffers share theirs.
  new protocol.Parser().parse(new Uint8Array(answer), (message) => {
    if (message instanceof messages.DatabaseError) throw message;
    if (message instanceof messages.RowDescriptionMessage) result.fields = message.fields;
    if (message instanceof messages.DataRowMessage) result.rows.push(message.fields);
    if (message instanceof messages.CommandCompleteMessage) {
      const count = /\d+$/.exec(message.text);
      result.command = message.text.split(" ", 1).join("");
      result.rowCount = count && Number(count[0]);
    }
  });
  return result;
}
