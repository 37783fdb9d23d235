import { useSyncExternalStore } from "react";

/** A value that outlives a reload, and that all tabs share. */
export interface Stored<Value> {
  get(): Value | undefined;
  set(value: Value | undefined): void;
  subscribe(listener: () => void): () => void;
}

export function stored<Value>(name: string): Stored<Value> {
  const key = `sallyport.${name}`;
  const listeners = new Set<() => void>();
  let text: string | null = null;
  let value: Value | undefined;
  const notify = (): void => {
    for (const listener of listeners) listener();
  };
  addEventListener("storage", (event) => (event.key === key || event.key === null) && notify());
  return {
    get() {
      try {
        const now = localStorage.getItem(key);
        if (now !== text) value = now === null ? undefined : JSON.parse(now);
        text = now;
      } catch {
        // Where storage is blocked, the value lasts as long as the page.
      }
      return value;
    },
    set(next) {
      value = next;
      try {
        if (next === undefined) localStorage.removeItem(key);
        else localStorage.setItem(key, JSON.stringify(next));
      } catch {
        // As above.
      }
      notify();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export function useStored<Value>({ subscribe, get }: Stored<Value>): Value | undefined {
  return useSyncExternalStore(subscribe, get);
}
