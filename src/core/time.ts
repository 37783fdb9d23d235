export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function fromNow(milliseconds: number): Date {
  return new Date(Date.now() + milliseconds);
}

/** `YYYY-MM-DD HH:MM:SS` in UTC, as REST bodies have it. */
export function stamp(date: Date): string;
export function stamp(date: Date | null): string | null;
export function stamp(date: Date | null): string | null {
  return date?.toISOString().slice(0, 19).replace("T", " ") ?? null;
}

/** Waits for a promise, but no longer than the given time. Says whether it settled. */
export async function settlesWithin(promise: Promise<unknown>, milliseconds: number): Promise<boolean> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const timeout = new Promise<boolean>((resolve) => {
    timer = setTimeout(resolve, milliseconds, false);
  });
  const settled = (): boolean => true;
  return Promise.race([promise.then(settled, settled), timeout]).finally(() => clearTimeout(timer));
}
