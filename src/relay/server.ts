import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { networkInterfaces } from "node:os";
import { readCapped } from "../core/bytes.ts";
import { inspectDestination, type Resolve } from "../core/destination.ts";
import { encodeAnswer, RELAY_HEADERS, RelayCall, type TxtAnswer } from "../core/relay-protocol.ts";
import { createAuthenticator } from "./authenticate.ts";
import { Connections, type Dial } from "./connections.ts";
import { createSystemResolver, lookUpTxt } from "./dns.ts";
import { forward } from "./forward.ts";

interface RelayOptions {
  secret: string;
  host: string;
  /** 0 picks a free one. */
  port: number;
  /** `host` or `host:port`. The relay's own, and those that each call names, are added. */
  ownEndpoints?: string[];
  resolve?: Resolve;
  resolveTxt?: (name: string) => Promise<string[]>;
  dial?: Dial;
  /** Certificates in PEM, trusted besides the usual ones. */
  ca?: string;
}

export interface Relay {
  url: string;
  close(): Promise<void>;
}

const MAX_FAULTS_TOLD = 10;
const MAX_CALL_BYTES = 8 * 1024 * 1024;
/** Longer than callers keep an idle connection, so that they never write to one that is closing. */
const KEEP_ALIVE_MS = 620_000;

export async function startRelay(options: RelayOptions): Promise<Relay> {
  const { resolve = createSystemResolver(), resolveTxt = lookUpTxt } = options;
  const authenticate = createAuthenticator(options.secret);
  const connections = new Connections(options.dial, options.ca);
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS, noDelay: true });
  await once(server.listen(options.port, options.host), "listening");
  const { address: bound, port } = server.address() as AddressInfo;
  const endpointAt = (host: string): string => `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const interfaces = Object.values(networkInterfaces()).flatMap((list = []) => list.map(({ address }) => address));
  const listening = bound === "0.0.0.0" || bound === "::" ? interfaces : [bound];
  const ownEndpoints = [...listening.map(endpointAt), ...(options.ownEndpoints ?? [])];

  async function perform(call: RelayCall, response: ServerResponse, signal: AbortSignal): Promise<Uint8Array> {
    if (call.op === "txt") {
      const answer: TxtAnswer = await resolveTxt(call.name).then(
        (records) => ({ records }),
        (error: Error) => ({ error: error.message }),
      );
      return encodeAnswer(answer);
    }
    const around = { resolve, ownEndpoints: [...ownEndpoints, ...call.ownEndpoints] };
    if (call.op === "inspect") return encodeAnswer(await inspectDestination(call.url, call.policy, around));
    const onSent = (address: string): void => {
      // Node writes the request on the next tick, and the caller must not hear of it before.
      process.nextTick(() => response.setHeader(RELAY_HEADERS.sentTo, address).flushHeaders());
    };
    const result = await forward(call, { ...around, connections, signal, onSent });
    return result.kind === "answered"
      ? encodeAnswer({ ...result, body: undefined }, result.body)
      : encodeAnswer(result);
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (request.method === "GET" && request.url === "/health") {
      return response.setHeader("content-type", "application/json").end(JSON.stringify({ now: Date.now() }));
    }
    if (request.method !== "POST" || request.url !== "/call") return reject(response, 404, "No such route.");
    const caller = new AbortController();
    response.on("close", () => response.writableEnded || caller.abort());

    const { body, truncated } = await readCapped(request.iterator({ destroyOnReturn: false }), MAX_CALL_BYTES);
    if (truncated) return reject(response.setHeader("connection", "close"), 413, "The call is larger than 8 MB.");
    const fault = authenticate(request.headers, body);
    if (fault) return reject(response, 401, fault);
    const call = parseCall(body);
    if (typeof call === "string") return reject(response, 400, call);
    response.setHeader("content-type", "application/octet-stream");
    return response.end(await perform(call, response, caller.signal));
  }

  server.on("request", (request, response) => handle(request, response).catch(() => response.destroy()));
  return {
    url: `http://${endpointAt(options.host)}`,
    async close() {
      const closed = new Promise((done) => server.close(done));
      server.closeAllConnections();
      await closed;
      connections.close();
    },
  };
}

/** The call, or what is wrong with it. */
function parseCall(body: Uint8Array): RelayCall | string {
  try {
    const parsed = RelayCall.safeParse(JSON.parse(new TextDecoder().decode(body)));
    if (parsed.success) return parsed.data;
    return parsed.error.issues
      .slice(0, MAX_FAULTS_TOLD)
      .map(({ path, message }) => `${path.join(".")}: ${message}`)
      .join("; ");
  } catch {
    return "The call is not JSON.";
  }
}

function reject(response: ServerResponse, status: number, message: string): ServerResponse {
  return response.writeHead(status, { "content-type": "text/plain", [RELAY_HEADERS.rejected]: "1" }).end(message);
}
