// Wraps a built Worker, and says in `X-Round-Trips` how often it waited for Postgres or Redis before it answered.

import { env } from "cloudflare:workers";
import { AsyncLocalStorage } from "node:async_hooks";
import worker from "./worker.js";

export * from "./worker.js";

const requests = new AsyncLocalStorage();
const send = globalThis.fetch;
const COUNTED = [env.NEON_PROXY_URL, env.UPSTASH_REDIS_REST_URL].map((url) => new URL(url).origin);

/** Answers are held until all the calls in flight have theirs, so a wave is one round trip whichever call is slowest. */
async function inWave(request, call) {
  request.wave ??= { inFlight: 0, ...Promise.withResolvers() };
  const { wave } = request;
  wave.inFlight++;
  try {
    const response = await call();
    return new Response(await response.arrayBuffer(), response);
  } finally {
    if (--wave.inFlight === 0) {
      request.wave = undefined;
      request.trips++;
      wave.resolve();
    }
    await wave.promise;
  }
}

globalThis.fetch = (input, init) => {
  const request = requests.getStore();
  // The probe for a silent database runs beside a slow call, and only on a slow machine.
  const probe = String(init?.body).startsWith('{"query":"select 1",');
  const counted = request && !probe && COUNTED.includes(new URL(input.url ?? input).origin);
  return counted ? inWave(request, () => send(input, init)) : send(input, init);
};

// Only transactions use a socket. Each statement's answer ends in ReadyForQuery, and so does the sign-in, which is left out.
globalThis.WebSocket = new Proxy(WebSocket, {
  construct(Socket, args) {
    const request = requests.getStore();
    const socket = new Socket(...args);
    let answers = 0;
    socket.addEventListener("message", ({ data }) => {
      if (request && new Uint8Array(data).at(-6) === "Z".charCodeAt(0) && answers++ > 0) request.trips++;
    });
    return socket;
  },
});

export default {
  async fetch(...args) {
    const request = { trips: 0 };
    const { status, body } = await requests.run(request, () => worker.fetch(...args));
    const headers = { "x-round-trips": request.trips };
    if (status >= 400) return new Response(body, { status, headers });
    await body?.cancel();
    return new Response(null, { status, headers });
  },
};
