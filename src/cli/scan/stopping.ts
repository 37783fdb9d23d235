const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const STOP_LIMIT_MS = 120_000;
/** `npm` passes on a signal that the terminal has already sent to the whole group. */
const ECHO_MS = 1000;

/** Why a scan ends early. */
export class Stop extends Error {
  constructor(readonly by: (typeof SIGNALS)[number] | "timeout") {
    super(by === "timeout" ? "The time given by --timeout ran out." : `Stopped by ${by === "SIGINT" ? "Ctrl-C" : by}.`);
  }
}

/** Aborts with a `Stop` at a signal or the timeout. A second Ctrl-C, or a stop that hangs, ends the process. */
export function watchForStop(timeoutMs: number | undefined): AbortSignal {
  const controller = new AbortController();
  let stoppedAt = 0;
  const giveUp = (): never => {
    console.error("Gave up on stopping in order. A run on a server may still be going.");
    process.exit(2);
  };
  const stop = (by: Stop["by"]): void => {
    if (controller.signal.aborted) {
      if (by === "SIGINT" && Date.now() - stoppedAt > ECHO_MS) giveUp();
      return;
    }
    stoppedAt = Date.now();
    setTimeout(giveUp, STOP_LIMIT_MS).unref();
    controller.abort(new Stop(by));
  };
  for (const name of SIGNALS) process.on(name, () => stop(name));
  // A closed terminal or pipe must not end the process with a run still going.
  for (const output of [process.stdout, process.stderr]) output.on("error", () => undefined);
  if (timeoutMs) setTimeout(() => stop("timeout"), timeoutMs).unref();
  return controller.signal;
}
