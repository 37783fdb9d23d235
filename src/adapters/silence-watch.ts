import { ServiceDown } from "../core/ports.ts";
import { SECOND, settlesWithin } from "../core/time.ts";

/** How long a call runs before the database is asked whether it is there. */
const DOUBT = 3 * SECOND;

/** Tells a silent database from a slow statement: a slow one leaves the database answering others. */
export class SilenceWatch {
  private heardAt = 0;

  /** `limit` is the silence, in milliseconds, that counts as an outage. */
  constructor(
    private readonly limit: number,
    private readonly probe: (signal: AbortSignal) => Promise<unknown>,
  ) {}

  heard(): void {
    this.heardAt = Date.now();
  }

  /** Gives what the call gives, unless the database falls silent first. The caller then ends the call. */
  async over<Result>(call: Promise<Result>): Promise<Result> {
    while (!(await settlesWithin(call, DOUBT))) {
      const askedAt = Date.now();
      if (this.heardAt > askedAt - DOUBT) continue;
      const asking = new AbortController();
      // A refused probe is no sign of life, and no reason to give up early on a call that may yet end.
      const answered = this.probe(asking.signal).catch(() => call);
      const ended = await settlesWithin(Promise.race([call, answered]), this.limit - DOUBT);
      asking.abort();
      if (!ended && this.heardAt < askedAt) throw new ServiceDown("database", "silent");
    }
    return call;
  }
}
