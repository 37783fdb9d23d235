import { ApiError } from "./errors.ts";
import type { RawAnswer } from "./route.ts";
import { SECOND } from "./time.ts";

export const EVENT_STREAM: RawAnswer = {
  mediaTypes: ["text/event-stream"],
  description: "Server-Sent Events. Each `data:` line is JSON with `type`, `seq` and `timestamp`.",
};

/** A source sends this when it has been silent for `KEEPALIVE_INTERVAL`. */
export const KEEPALIVE = ": keepalive\n\n";
export const KEEPALIVE_INTERVAL = 5 * SECOND;
const RECHECK_INTERVAL = 10 * SECOND;
const NEWLINE = 10;

export interface StreamPayload {
  type: string;
  content?: string;
  error?: string;
  event?: Record<string, unknown>;
  data?: Record<string, unknown>;
}

export function frame({ type, ...rest }: StreamPayload, seq?: number): string {
  return `data: ${JSON.stringify({ type, seq, timestamp: new Date().toISOString(), ...rest })}\n\n`;
}

/** Passes events on for as long as `recheck` says that the caller may still see them. */
export function eventResponse(events: ReadableStream<Uint8Array>, recheck: () => Promise<unknown>): Response {
  let checkedAt = Date.now();
  let betweenEvents = true;
  const guard = new TransformStream<Uint8Array, Uint8Array>({
    async transform(chunk, controller) {
      if (Date.now() - checkedAt >= RECHECK_INTERVAL) {
        try {
          await recheck();
          checkedAt = Date.now();
        } catch (error) {
          // After an outage the stream just ends, and the client attaches again.
          if (error instanceof ApiError && betweenEvents) {
            const lost = frame({
              type: "error",
              error: `Access to this stream has ended. ${error.message}`,
              data: { code: error.code },
            });
            controller.enqueue(new TextEncoder().encode(lost));
          }
          return controller.terminate();
        }
      }
      controller.enqueue(chunk);
      betweenEvents = chunk.at(-1) === NEWLINE;
    },
  });
  return new Response(events.pipeThrough(guard), {
    headers: {
      "Content-Type": "text/event-stream",
      "Cache-Control": "no-store, no-transform",
      "X-Accel-Buffering": "no",
    },
  });
}
