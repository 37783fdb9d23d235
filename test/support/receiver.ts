import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { loopbackCertificate } from "./certificate.ts";
import { control, until } from "./client.ts";
import { serveLoopback } from "./loopback.ts";
import type { TestStack } from "./stack.ts";

export interface Call {
  at: number;
  path: string;
  headers: IncomingHttpHeaders;
  raw: string;
  envelope: any;
}

/** An HTTPS webhook receiver for the length of the current test. `answer` is a status, or writes the answer itself. */
export async function newReceiver(answer: number | ((response: ServerResponse, call: Call) => void) = 200) {
  const calls: Call[] = [];
  const server = await serveLoopback(async (request, response) => {
    const raw = await text(request).catch(() => undefined);
    if (raw === undefined) return;
    const call = {
      at: Date.now(),
      path: request.url!,
      headers: request.headers,
      raw,
      envelope: JSON.parse(raw || "null"),
    };
    calls.push(call);
    if (typeof receiver.answer === "number") response.writeHead(receiver.answer).end("Thanks\0");
    else receiver.answer(response, call);
  }, loopbackCertificate());
  const receiver = {
    url: server.url,
    calls,
    answer,
    /** The calls so far, once there are at least `count`. */
    had: (count: number) => until(() => calls.length >= count && calls, `${count} webhook calls`),
  };
  return receiver;
}

/** The waiting messages of the outbox rows that a condition picks, once there is one. */
export function waitingWork(stack: TestStack, condition: string, values: unknown[]): Promise<any[]> {
  return until(async () => {
    const rows = await stack.sql(`select id from outbox where ${condition}`, values);
    const messages = (await control(stack).get("/queue")).body.filter((message: any) =>
      rows.some(({ id }) => message.body.includes(id)),
    );
    return messages.length > 0 && messages;
  }, `work where ${condition}`);
}

export async function release(stack: TestStack, messages: { id: string }[]): Promise<void> {
  await control(stack).post("/queue/release", { ids: messages.map(({ id }) => id) });
}
