export interface Check {
  name: string;
  /** What to do if it fails, unless its `Fault` knows better. */
  mend: string;
  /** Gives what was found to work, and throws what is wrong. */
  run(signal: AbortSignal): Promise<string>;
}

export interface Outcome {
  name: string;
  ok: boolean;
  detail: string;
  mend?: string;
}

export class Fault extends Error {
  constructor(
    message: string,
    readonly mend: string,
  ) {
    super(message);
  }
}

export async function runCheck({ name, mend, run }: Check, seconds: number): Promise<Outcome> {
  const limit = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`It did not answer within ${seconds} s.`)), seconds * 1000);
  });
  try {
    return { name, ok: true, detail: await Promise.race([run(limit.signal), late]) };
  } catch (error) {
    return { name, ok: false, detail: (error as Error).message, mend: error instanceof Fault ? error.mend : mend };
  } finally {
    clearTimeout(timer);
    limit.abort();
  }
}
