/** A Worker's seventh fetch waits for one of six to answer, and its time limit would run meanwhile. Two stay free. */
const AT_ONCE = 4;

/** Gives a function that starts each lookup only when its turn has come, in order of arrival. */
export function lookupTurns(): <Answer>(lookUp: () => Promise<Answer>) => Promise<Answer> {
  const waiting: (() => void)[] = [];
  let free = AT_ONCE;
  return async (lookUp) => {
    if (free > 0) free--;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      return await lookUp();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free++;
    }
  };
}
