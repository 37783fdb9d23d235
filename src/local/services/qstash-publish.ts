import { createHash, randomUUID } from "node:crypto";
import { Refusal } from "../http.ts";
import type { Message } from "./qstash-store.ts";

export interface Publication {
  destination: string;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body: string;
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
// The limits of QStash's free plan.
const MAX_DELAY_MS = 7 * 86_400_000;
const MAX_TIMEOUT_MS = 15 * 60_000;
const MAX_BODY_BYTES = 1024 * 1024;
const FORWARD = "upstash-forward-";

function duration(name: string, text: string): number {
  if (!/^(\d+(ms|[smhd]))+$/.test(text)) throw new Refusal(400, `invalid ${name} header: ${text}`);
  const parts = [...text.matchAll(/(\d+)(ms|[smhd])/g)];
  return parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
}

function integer(name: string, text: string): number {
  if (!/^\d+$/.test(text)) throw new Refusal(400, `invalid ${name} header: ${text}`);
  return Number(text);
}

function dueAt(headers: Publication["headers"]): number {
  const now = Date.now();
  const notBefore = headers["upstash-not-before"];
  const due = notBefore
    ? Math.max(now, integer("Upstash-Not-Before", notBefore) * 1000)
    : now + duration("Upstash-Delay", headers["upstash-delay"] ?? "0s");
  if (due - now > MAX_DELAY_MS)
    throw new Refusal(412, `quota maxDelay exceeded, current limit: ${MAX_DELAY_MS / 1000}`);
  return due;
}

function flowOf(headers: Publication["headers"]): Message["flow"] {
  const key = headers["upstash-flow-control-key"];
  if (!key) return undefined;
  const parallelism = /(?:^|,\s*)parallelism=([1-9]\d*)/.exec(headers["upstash-flow-control-value"] ?? "")?.[1];
  if (!parallelism) throw new Refusal(400, "invalid Upstash-Flow-Control-Value header: only parallelism is supported");
  return { key, parallelism: Number(parallelism) };
}

/** Checks a publication as QStash does, and throws the `Refusal` that it would answer with. */
export function readPublication({ destination, headers, body }: Publication): { message: Message; key?: string } {
  if (!/^https?:\/\//.test(destination) || !URL.canParse(destination)) {
    throw new Refusal(400, "invalid destination url: endpoint has invalid scheme, add http:// or https://");
  }
  if (Buffer.byteLength(body) > MAX_BODY_BYTES) {
    throw new Refusal(412, `quota maxMessageSize exceeded, current limit: ${MAX_BODY_BYTES}`);
  }
  const forwarded: Record<string, string> = {};
  for (const [name, value] of Object.entries(headers)) {
    if (name === "content-type") forwarded[name] = value;
    if (name.startsWith(FORWARD)) forwarded[name.slice(FORWARD.length)] = value;
  }
  let key = headers["upstash-deduplication-id"];
  if (key?.includes(":")) throw new Refusal(400, "DeduplicationId cannot contain ':'");
  if (!key && headers["upstash-content-based-deduplication"] === "true") {
    key = createHash("sha256")
      .update(JSON.stringify([destination, body, forwarded]))
      .digest("hex");
  }
  const message = {
    id: `msg_${randomUUID().replaceAll("-", "")}`,
    url: destination,
    method: headers["upstash-method"] ?? "POST",
    headers: forwarded,
    body,
    dueAt: dueAt(headers),
    retries: integer("Upstash-Retries", headers["upstash-retries"] ?? "3"),
    retried: 0,
    flow: flowOf(headers),
    timeoutMs: Math.min(MAX_TIMEOUT_MS, duration("Upstash-Timeout", headers["upstash-timeout"] ?? "15m")),
  };
  return { message, key };
}
