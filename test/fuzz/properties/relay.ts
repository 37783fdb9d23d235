import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { EgressResult } from "../../../src/core/egress.ts";
import { decodeAnswer, RELAY_HEADERS, signCall } from "../../../src/core/relay-protocol.ts";
import { dialTcp } from "../../../src/relay/connections.ts";
import { startRelay } from "../../../src/relay/server.ts";
import { PLAIN_ANSWER, SEND_CALL } from "../grammars/relay.ts";
import { type Pieces, textOf } from "../pieces.ts";

const SECRET = "the fuzzer's relay secret";
const target = { answer: "", dials: 0 };
let started: Promise<string> | undefined;

/** Whatever a call names, no name is looked up, and the dialler connects only to the server that is started here. */
async function start(): Promise<string> {
  const server = createServer((socket) => {
    socket.on("error", () => socket.destroy());
    socket.once("data", () => socket.end(target.answer, "latin1"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const relay = await startRelay({
    secret: SECRET,
    host: "127.0.0.1",
    port: 0,
    resolve: async () => ["127.0.0.1"],
    resolveTxt: async () => ["proof"],
    dial(_address, _port, signal) {
      target.dials++;
      return dialTcp("127.0.0.1", (server.address() as AddressInfo).port, signal);
    },
  });
  return relay.url;
}

async function post(body: string, answer: string, signed = body): Promise<Response> {
  started ??= start();
  const url = `${await started}/call`;
  Object.assign(target, { answer, dials: 0 });
  return fetch(url, { method: "POST", body, headers: signCall(SECRET, signed, Date.now()) });
}

async function answered(response: Response, maxBytes: number): Promise<number> {
  assert.equal(response.status, 200);
  const { head, body } = decodeAnswer<EgressResult>(new Uint8Array(await response.arrayBuffer()));
  assert(body.length <= maxBytes, "The body is over the limit");
  assert(
    target.dials <= (head.kind === "refused" && head.reason !== "deadline_passed" ? 0 : 1),
    "It dialled too often",
  );
  if (head.kind !== "answered") return 0;
  assert(Number.isInteger(head.status) && head.headers.flat().every((text) => typeof text === "string"));
  return 1;
}

export async function relayCall(text: Pieces): Promise<number> {
  const call = textOf(text);
  const forged = await post(call, PLAIN_ANSWER, `${call} `);
  await forged.arrayBuffer();
  assert.deepEqual([forged.status, target.dials], [401, 0], "A call with another's signature was taken");

  const response = await post(call, PLAIN_ANSWER);
  if (!response.headers.has(RELAY_HEADERS.rejected)) return answered(response, PLAIN_ANSWER.length);
  assert.deepEqual([response.status, target.dials], [400, 0]);
  const { length } = await response.text();
  assert(length > 0 && length <= 2000, `The refusal has ${length} characters`);
  return 0;
}

/** The text is what the target answers to a valid call. */
export async function relayAnswer(text: Pieces): Promise<number> {
  return answered(await post(JSON.stringify(SEND_CALL), textOf(text)), SEND_CALL.maxBytes);
}
