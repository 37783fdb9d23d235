export class TimedOut extends Error {
  constructor() {
    super("No complete answer came in time.");
  }
}

/** Unlike `AbortSignal.timeout`, this leaves no timer behind: a Worker may hold only so many. */
export async function withTimeLimit<T>(
  ms: number,
  caller: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  caller?.throwIfAborted();
  const limit = new AbortController();
  const interrupted = new Promise<never>((_, reject) => {
    limit.signal.addEventListener("abort", () => reject(limit.signal.reason));
  });
  const abort = (): void => limit.abort();
  const timer = setTimeout(() => limit.abort(new TimedOut()), ms);
  caller?.addEventListener("abort", abort);
  try {
    return await Promise.race([interrupted, work(limit.signal)]);
  } finally {
    clearTimeout(timer);
    caller?.removeEventListener("abort", abort);
  }
}
