import { frame, KEEPALIVE, KEEPALIVE_INTERVAL, type StreamPayload } from "../../../core/sse.ts";
import { settlesWithin } from "../../../core/time.ts";
import type { RunStates } from "./run-state.ts";
import type { Storage } from "./storage.ts";

const EVENTS_PER_READ = 100;

/** The numbered events of a pentest's runs. A stream is a reader that holds only its place. */
export class EventLog {
  private changed: Promise<void> | undefined;
  private announce: (() => void) | undefined;

  constructor(
    private readonly storage: Storage,
    private readonly states: RunStates,
  ) {}

  append(runId: number, payload: StreamPayload): void {
    const seq = this.lastSeq(runId) + 1;
    this.storage.run("insert into events values (?, ?, ?)", runId, seq, frame(payload, seq));
    this.announce?.();
    this.changed = undefined;
  }

  /** Resolves after the next event. */
  next(): Promise<void> {
    this.changed ??= new Promise((resolve) => {
      this.announce = resolve;
    });
    return this.changed;
  }

  stream(runId: number, after: number, reconnect: boolean): ReadableStream<Uint8Array> {
    const encoder = new TextEncoder();
    const state = this.states.get(runId);
    const lastSeq = this.lastSeq(runId);
    // A finished run's stream always ends with its terminal event.
    let place = Math.min(after, state?.stage === "ended" ? lastSeq - 1 : lastSeq);
    const data = { run_id: runId, phase_id: state?.phase, progress: state?.progress, last_seq: lastSeq };
    let cancelled = false;
    return new ReadableStream({
      start: (controller) =>
        controller.enqueue(encoder.encode(reconnect ? frame({ type: "reconnected", data }) : KEEPALIVE)),
      cancel() {
        cancelled = true;
      },
      pull: async (controller) => {
        while (!cancelled) {
          const rows = this.storage.rows<{ frame: string }>(
            "select frame from events where run_id = ? and seq > ? order by seq limit ?",
            runId,
            place,
            EVENTS_PER_READ,
          );
          place += rows.length;
          if (rows.length > 0) return controller.enqueue(encoder.encode(rows.map((row) => row.frame).join("")));
          if (this.states.get(runId)?.stage === "ended") return controller.close();
          const silent = !(await settlesWithin(this.next(), KEEPALIVE_INTERVAL));
          if (silent && !cancelled) return controller.enqueue(encoder.encode(KEEPALIVE));
        }
      },
    });
  }

  private lastSeq(runId: number): number {
    return this.storage.number("select max(seq) from events where run_id = ?", runId);
  }
}
