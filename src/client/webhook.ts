import type { Body } from "./types.ts";

export interface WebhookEvent {
  /** The same for every attempt and every subscriber, so it identifies a repeat. */
  id: string;
  type: Body<"webhooks.create">["events"][number] | "ping";
  version: number;
  created_at: string;
  pentest_id: number | null;
  data: Record<string, unknown>;
}

export interface Delivery {
  /** The subscription's secret. Around a rotation, give both the old and the new one. */
  secret: string | readonly string[];
  /** A `Headers`, or a plain object such as Node's `request.headers`. */
  headers: { get(name: string): string | null } | Record<string, string | string[] | undefined>;
  /** The body as it came, before any parsing. */
  body: string | Uint8Array | ArrayBuffer;
  /** How far the time of signing may be from this machine's clock, either way. The default is 300. */
  toleranceSeconds?: number;
}

/** A delivery that must not be trusted. */
export class WebhookError extends Error {
  override readonly name = "WebhookError";

  constructor(
    readonly code: "unsigned" | "bad_signature" | "stale",
    message: string,
  ) {
    super(message);
  }
}

const encoder = new TextEncoder();

function header(headers: Delivery["headers"], name: string): string {
  if (typeof headers.get === "function") return headers.get(name) ?? "";
  return String(Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1] ?? "");
}

function bytesOf(body: Delivery["body"]): Uint8Array {
  if (typeof body === "string") return encoder.encode(body);
  if (ArrayBuffer.isView(body)) return body;
  if (body instanceof ArrayBuffer) return new Uint8Array(body);
  throw new TypeError("verifyWebhook needs the body as it came, as a string or bytes, and not parsed.");
}

async function isSigned(secret: string, hex: string, timestamp: string, body: Uint8Array): Promise<boolean> {
  const prefix = encoder.encode(`${timestamp}.`);
  const message = new Uint8Array(prefix.length + body.length);
  message.set(prefix);
  message.set(body, prefix.length);
  const signature = Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", encoder.encode(secret), algorithm, false, ["verify"]);
  // Web Crypto compares in constant time.
  return crypto.subtle.verify("HMAC", key, signature, message);
}

/** Gives the event of a genuine and recent delivery, or throws a `WebhookError`. */
export async function verifyWebhook(delivery: Delivery): Promise<WebhookEvent> {
  const { headers, toleranceSeconds = 300 } = delivery;
  const secrets = [delivery.secret].flat();
  if (secrets.length === 0 || secrets.some((secret) => typeof secret !== "string" || secret === "")) {
    throw new TypeError("verifyWebhook needs the subscription's secret.");
  }
  if (!(toleranceSeconds >= 0)) throw new TypeError("toleranceSeconds must be a number, 0 or more.");
  const body = bytesOf(delivery.body);

  const timestamp = header(headers, "x-service-timestamp");
  const hex = /^v1=([0-9a-f]{64})$/.exec(header(headers, "x-service-signature"))?.[1];
  if (!hex || !/^\d{1,12}$/.test(timestamp)) {
    throw new WebhookError("unsigned", "X-Service-Signature or X-Service-Timestamp is missing or malformed.");
  }
  const matches = await Promise.all(secrets.map((secret) => isSigned(secret, hex, timestamp, body)));
  if (!matches.includes(true)) {
    throw new WebhookError(
      "bad_signature",
      "The signature does not match: the secret is wrong, or the delivery was changed.",
    );
  }
  if (Math.abs(Date.now() / 1000 - Number(timestamp)) > toleranceSeconds) {
    throw new WebhookError("stale", `The delivery was not signed within ${toleranceSeconds} seconds of now.`);
  }
  return JSON.parse(new TextDecoder().decode(body));
}
