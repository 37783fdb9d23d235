import { setTimeout as pause } from "node:timers/promises";
import { Client } from "../support/client.ts";
import type { Tenant } from "../support/tenant.ts";
import type { Rig, Service } from "./rig.ts";

/** Three times what the service allows a silent peer, which leaves room for a busy machine. */
export const PROMPT_MS = 30_000;
const RETRY_MS = 400;
const GIVE_UP_MS = 180_000;

interface Request {
  as: Tenant;
  method?: string;
  host?: "base_url" | "stream_url";
  path: string;
  body?: unknown;
  key?: string;
}

export interface Reply {
  request: string;
  /** 0 when the connection failed, and -1 when that was because the stack was killed. */
  status: number;
  ms: number;
  /** The part of that since the latest fault began. Before it, a call may have queued for a lock on a busy machine. */
  msInFault: number;
  code?: string;
  service?: Service;
  data?: any;
  text?: string;
  replayed?: boolean;
  /** The body, when it is a stream of events. */
  stream?: Response;
}

/** Calls the service as a careful client does, and keeps every reply. */
export class Caller {
  readonly replies: Reply[] = [];
  unanswered = 0;
  faultBeganAt = 0;

  constructor(private readonly rig: Rig) {}

  async once({ as, method = "POST", host = "base_url", path, body, key }: Request): Promise<Reply> {
    const { up } = this.rig;
    await up;
    const started = Date.now();
    const client = new Client(this.rig.stack[host], as.api.headers);
    this.unanswered++;
    const outcome = await Promise.race([
      client.fetch(method, path, body, key ? { "idempotency-key": key } : {}).then(read),
      pause(2 * PROMPT_MS, { status: 0, text: "no answer" }, { ref: false }),
    ]).catch((error) => ({ status: this.rig.up === up ? 0 : -1, text: `${error.cause ?? error}` }));
    this.unanswered--;
    const msInFault = Date.now() - Math.max(started, this.faultBeganAt);
    const reply = { request: `${method} ${path}`, ms: Date.now() - started, msInFault, ...outcome };
    this.replies.push(reply);
    return reply;
  }

  /** Repeats a request until its answer is final. */
  async insist(request: Request): Promise<Reply> {
    for (const deadline = Date.now() + GIVE_UP_MS; Date.now() < deadline; await pause(RETRY_MS)) {
      const reply = await this.once(request);
      if (reply.status > 0 && reply.status < 500 && reply.code !== "idempotency_in_progress") return reply;
    }
    throw new Error(`${request.path} never gave a final answer`);
  }
}

async function read(response: Response): Promise<Omit<Reply, "request" | "ms" | "msInFault">> {
  const { status, headers } = response;
  if (headers.get("content-type")?.includes("event-stream")) return { status, stream: response };
  const text = await response.text();
  const { data, error } = headers.get("content-type")?.includes("json") ? JSON.parse(text) : ({} as any);
  const { code, service } = error?.details ?? {};
  return { status, text, data, code, service, replayed: headers.has("idempotency-replayed") };
}
