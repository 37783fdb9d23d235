import type { Client } from "./client.ts";
import { isAbort, SallyportError } from "./errors.ts";
import { readEvents, type StreamEvent } from "./events.ts";
import { pause } from "./transport.ts";

export interface FollowOptions {
  /** The `seq` of the last event that you have. By default the run is read from its start. */
  after?: number;
  /** The answer of a launch, to read before attaching. */
  response?: Response;
  /** How long to keep trying while the service is away. The default is two minutes. */
  patienceMs?: number;
  /** A connection that is silent for this long counts as lost. The service writes every 5 s; the default is 30 s. */
  silenceMs?: number;
  /** Told when the connection is lost, and when it is back. */
  onConnection?: (connected: boolean) => void;
  signal?: AbortSignal;
}

const TERMINAL = ["complete", "cancelled", "control_stop", "error"];

function isTerminal({ type }: StreamEvent): boolean {
  return TERMINAL.includes(type);
}

function isRefusal(error: unknown): boolean {
  return error instanceof SallyportError && error.status >= 400 && error.status < 500 && error.status !== 429;
}

/** After a sleep or a change of network, a connection can stay open and carry nothing. */
function endingWhenSilent(response: Response, silenceMs: number): Response {
  const reader = response.body?.getReader();
  if (!reader) return response;
  const body = new ReadableStream({
    async pull(controller) {
      const timer = setTimeout(() => reader.cancel().catch(() => undefined), silenceMs);
      const read = await reader.read().finally(() => clearTimeout(timer));
      if (read.done) controller.close();
      else controller.enqueue(read.value);
    },
    cancel: (reason) => reader.cancel(reason),
  });
  return new Response(body, { status: response.status, headers: response.headers });
}

/** Each event of a pentest's latest run, once and in order, up to the terminal one. It attaches again when cut off. */
export async function* followRun(
  client: Pick<Client, "call">,
  pentestId: number,
  options: FollowOptions = {},
): AsyncGenerator<StreamEvent> {
  const { signal, patienceMs = 120_000, silenceMs = 30_000, onConnection } = options;
  let { after = 0, response } = options;
  let lostAt: number | undefined;
  for (let failures = 0; ; failures++) {
    let cause: unknown;
    try {
      response ??= await client.call("runs.stream", { pentestId, query: { after } }, { signal });
      onConnection?.(true);
      lostAt = undefined;
      for await (const event of readEvents(endingWhenSilent(response, silenceMs))) {
        // The credential has lapsed. Attaching again takes a renewed one, or is refused.
        if (event.type === "error" && event.data?.code) break;
        const seen = event.seq !== undefined && event.seq <= after;
        if (event.type === "reconnected" || (seen && !isTerminal(event))) continue;
        failures = 0;
        after = event.seq ?? after;
        yield event;
        if (isTerminal(event)) return;
      }
    } catch (error) {
      signal?.throwIfAborted();
      if (isRefusal(error) || (!response && isAbort(error))) throw error;
      cause = error;
    }
    response = undefined;
    onConnection?.(false);
    lostAt ??= Date.now();
    if (Date.now() - lostAt >= patienceMs) {
      throw new SallyportError(
        "The run's stream was lost. The run itself may still be going.",
        0,
        { code: "unreachable" },
        { cause },
      );
    }
    await pause(Math.min(200 * 2 ** failures, 5000), signal);
  }
}
