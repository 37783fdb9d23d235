import { refusalOf, type SallyportError, unreachable } from "./errors.ts";

export interface Outgoing {
  method: string;
  url: string;
  body?: unknown;
  idempotencyKey?: string;
  /** Reads the whole answer first, so that one that is cut short is asked for again. */
  buffered?: boolean;
  signal?: AbortSignal;
}

export interface TransportOptions {
  /** An API token, `rk_…`. */
  apiKey?: string;
  /** A login's access token. It is asked for before each request, so it can be refreshed. */
  accessToken?: () => string | undefined | Promise<string | undefined>;
  /** How often a call is repeated after a rate limit, an outage or a lost connection. The default is 3. */
  retries?: number;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 60_000;

export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = (): void => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, ms);
    signal?.addEventListener("abort", abort, { once: true });
  });
}

async function encode(
  { method, body, idempotencyKey, signal }: Outgoing,
  options: TransportOptions,
): Promise<RequestInit> {
  const headers: Record<string, string> = {};
  const token = await options.accessToken?.();
  if (token) headers.Authorization = `Bearer ${token}`;
  else if (options.apiKey) headers["X-API-Key"] = options.apiKey;
  if (idempotencyKey) headers["Idempotency-Key"] = idempotencyKey;
  const asIs = body === undefined || body instanceof FormData || body instanceof Blob;
  if (!asIs) headers["Content-Type"] = "application/json";
  // A redirect would carry the credential to wherever it points.
  return { method, headers, body: asIs ? body : JSON.stringify(body), redirect: "manual", signal };
}

/** A rate limit refuses before anything is done. After other faults, only a read or a keyed call is safe to repeat. */
function mayRepeat({ method, idempotencyKey }: Outgoing, { status, code }: SallyportError): boolean {
  if (code === "rate_limited" || code === "idempotency_in_progress") return true;
  return (method === "GET" || idempotencyKey !== undefined) && [0, 502, 503, 504].includes(status);
}

/** Gives a successful response, or throws a `SallyportError`. */
export async function send(outgoing: Outgoing, options: TransportOptions): Promise<Response> {
  for (let attempt = 0; ; attempt++) {
    const init = await encode(outgoing, options);
    let failure: SallyportError;
    let askedWait = 0;
    try {
      const response = await (options.fetch ?? fetch)(outgoing.url, init);
      if (response.ok) return outgoing.buffered ? new Response((await response.text()) || null, response) : response;
      askedWait = Number(response.headers.get("Retry-After")) * 1000 || 0;
      failure = await refusalOf(response);
    } catch (cause) {
      outgoing.signal?.throwIfAborted();
      failure = unreachable(outgoing.url, cause);
    }
    const wait = Math.max(askedWait, FIRST_PAUSE_MS * 2 ** attempt * (1 + Math.random() / 2));
    if (attempt >= (options.retries ?? 3) || wait > LONGEST_PAUSE_MS || !mayRepeat(outgoing, failure)) throw failure;
    await pause(wait, outgoing.signal);
  }
}
