import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { randomHex } from "../../src/core/crypto.ts";
import { ok } from "./client.ts";
import { serveLoopback } from "./loopback.ts";
import type { TestStack } from "./stack.ts";
import { newTenant } from "./tenant.ts";

/** What the scripted model does for one request. */
export interface Turn {
  /** Streamed word by word. */
  text?: string;
  /** A string as `input` is sent as it is, to be malformed. */
  calls?: { tool: string; input: object | string }[];
  /** Refuses with this status. */
  status?: number;
  retryAfter?: string;
  /** After the text: drop the socket, end the answer with no finish, or report an overload. */
  cut?: "socket" | "clean" | "overloaded";
  /** After the text, waits for this. */
  hold?: Promise<unknown>;
  usage?: { input: number; output: number };
}

export interface ModelRequest {
  path: string;
  headers: IncomingHttpHeaders;
  body: any;
  raw: string;
  /** The names of the tools on offer, and the results of those called so far. */
  tools: string[];
  results: string[];
  closed: Promise<unknown>;
}

const argumentsOf = (input: object | string) => (typeof input === "string" ? input : JSON.stringify(input));
const words = (turn: Turn) => turn.text?.match(/\S+\s*/g) ?? [];

interface Wire {
  opening: object[];
  overload: object;
  closing: (object | string)[];
}

function openAiWire(turn: Turn, { input, output }: NonNullable<Turn["usage"]>): Wire {
  const base = { id: "chatcmpl-1", object: "chat.completion.chunk", created: 1, model: "scripted" };
  const chunk = (delta: object, finish_reason: string | null = null) => ({
    ...base,
    choices: [{ index: 0, delta, finish_reason }],
  });
  const calls = (turn.calls ?? []).flatMap(({ tool, input }, index) => [
    chunk({
      tool_calls: [{ index, id: `call_${randomHex(6)}`, type: "function", function: { name: tool, arguments: "" } }],
    }),
    chunk({ tool_calls: [{ index, function: { arguments: argumentsOf(input) } }] }),
  ]);
  const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
  return {
    opening: [chunk({ role: "assistant", content: "" }), ...words(turn).map((content) => chunk({ content }))],
    overload: { error: { message: "The server is overloaded", type: "server_error" } },
    closing: [...calls, chunk({}, calls.length > 0 ? "tool_calls" : "stop"), { ...base, choices: [], usage }, "[DONE]"],
  };
}

function anthropicWire(turn: Turn, { input, output }: NonNullable<Turn["usage"]>): Wire {
  const message = {
    id: "msg_1",
    type: "message",
    role: "assistant",
    model: "scripted",
    content: [],
    usage: { input_tokens: input, output_tokens: 1 },
  };
  const calls = (turn.calls ?? []).flatMap(({ tool, input }, place) => [
    {
      type: "content_block_start",
      index: place + 1,
      content_block: { type: "tool_use", id: `toolu_${randomHex(6)}`, name: tool, input: {} },
    },
    {
      type: "content_block_delta",
      index: place + 1,
      delta: { type: "input_json_delta", partial_json: argumentsOf(input) },
    },
    { type: "content_block_stop", index: place + 1 },
  ]);
  return {
    opening: [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
      ...words(turn).map((piece) => ({
        type: "content_block_delta",
        index: 0,
        delta: { type: "text_delta", text: piece },
      })),
    ],
    overload: { type: "error", error: { type: "overloaded_error", message: "Overloaded" } },
    closing: [
      { type: "content_block_stop", index: 0 },
      ...calls,
      {
        type: "message_delta",
        delta: { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" },
        usage: { output_tokens: output },
      },
      { type: "message_stop" },
    ],
  };
}

async function play(turn: Turn, anthropic: boolean, response: ServerResponse): Promise<unknown> {
  if (turn.status) {
    const error = {
      type: turn.status === 429 ? "rate_limit_error" : "api_error",
      message: "Refused for key sk-scripted",
    };
    const headers = { "content-type": "application/json", ...(turn.retryAfter && { "retry-after": turn.retryAfter }) };
    return response.writeHead(turn.status, headers).end(JSON.stringify({ type: "error", error }));
  }
  const wire = (anthropic ? anthropicWire : openAiWire)(turn, turn.usage ?? { input: 100, output: 20 });
  const send = (event: any) =>
    new Promise((sent) =>
      response.write(
        `${anthropic ? `event: ${event.type}\n` : ""}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`,
        sent,
      ),
    );
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of wire.opening) await send(event);
  await turn.hold;
  if (turn.cut === "socket") return response.socket?.end();
  for (const event of turn.cut === "overloaded" ? [wire.overload] : turn.cut ? [] : wire.closing) await send(event);
  return response.end();
}

function resultsIn(body: any): string[] {
  return body.messages.flatMap(({ role, content }: any) => {
    if (role === "tool") return [content];
    return Array.isArray(content)
      ? content.filter((part) => part.type === "tool_result").map((part) => part.content)
      : [];
  });
}

/** Speaks the streaming formats of Anthropic's Messages and OpenAI's Chat Completions. A list repeats its last turn. */
export async function modelServer(script: Turn[] | ((request: ModelRequest) => Turn | Promise<Turn>)) {
  const requests: ModelRequest[] = [];
  const { url } = await serveLoopback(async (incoming, response) => {
    const closed = new Promise((done) => response.on("close", done));
    const raw = await text(incoming).catch(() => "");
    if (!raw || !/^\/v1\/(messages|chat\/completions)$/.test(incoming.url!)) return response.writeHead(404).end();
    const body = JSON.parse(raw);
    const tools = (body.tools ?? []).map((tool: any) => tool.name ?? tool.function.name);
    const request = {
      path: incoming.url!,
      headers: incoming.headers,
      body,
      raw,
      tools,
      results: resultsIn(body),
      closed,
    };
    requests.push(request);
    const turn = Array.isArray(script) ? script[Math.min(requests.length, script.length) - 1]! : await script(request);
    return play(turn, request.path === "/v1/messages", response);
  });
  return { url: `${url}/v1`, requests };
}

/** Adds a model to a stack, at $1 and $2 for a million tokens. On the shared stack, never make one the default. */
export async function addModel(server: { url: string }, fields: object = {}, stack?: TestStack): Promise<any> {
  const operator = await newTenant({ operator: true, stack });
  const model = {
    alias: `scripted-${randomHex(4)}`,
    provider: "openai_compatible",
    model: "scripted",
    base_url: server.url,
    api_key: "sk-scripted",
  };
  return ok(operator.api.post("/admin/models", { ...model, input_usd_per_mtok: 1, output_usd_per_mtok: 2, ...fields }));
}
