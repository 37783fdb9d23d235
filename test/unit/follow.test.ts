import { expect, test } from "vitest";
import type { Client } from "../../src/client/client.ts";
import { followRun } from "../../src/client/follow.ts";

/** Each connection sends its events, and then stays open and silent. */
async function followed(connections: object[][], silenceMs?: number) {
  const asked: number[] = [];
  const call = async (_: string, { query }: any) => {
    asked.push(query.after);
    const text = connections
      .shift()!
      .map((event) => `data: ${JSON.stringify(event)}\n\n`)
      .join("");
    const body = new ReadableStream({ start: (controller) => controller.enqueue(new TextEncoder().encode(text)) });
    return new Response(body, { headers: { "content-type": "text/event-stream" } });
  };
  const types: string[] = [];
  for await (const { type } of followRun({ call } as Pick<Client, "call">, 1, { silenceMs })) types.push(type);
  return { asked, types };
}

const [READY, COMPLETE] = [
  { type: "ready", seq: 1 },
  { type: "complete", seq: 2 },
];

test("a connection that falls silent is replaced, from the last event on", async () => {
  expect(await followed([[READY], [COMPLETE]], 50)).toEqual({ asked: [0, 1], types: ["ready", "complete"] });
});

test("a credential that lapses in mid-stream is not taken for the run's end", async () => {
  const lapsed = { type: "error", data: { code: "unauthenticated" } };
  expect(await followed([[READY, lapsed], [COMPLETE]])).toEqual({ asked: [0, 1], types: ["ready", "complete"] });
});
