import type { RunControl } from "../core/run-control.ts";

/** The methods of the `PentestRun` class. Events come by `fetch`, whose body streams with backpressure. */
interface RunStub extends Pick<RunControl, "wake" | "stop"> {
  erase(): Promise<void>;
  callback(token: string): Promise<void>;
  fetch(url: string): Promise<Response>;
}

export interface RunNamespace {
  getByName(name: string): RunStub;
}

const ATTEMPTS = 3;

export function createRunControl(namespace: RunNamespace): RunControl {
  // A deploy restarts every object and breaks its stubs. Each call is safe to repeat on a new one.
  async function call<Result>(pentestId: number, method: (stub: RunStub) => Promise<Result>): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await method(namespace.getByName(`pentest-${pentestId}`));
      } catch (error) {
        if (attempt === ATTEMPTS || !(error instanceof Error && "retryable" in error && error.retryable)) throw error;
      }
    }
  }
  return {
    wake: (pentestId) => call(pentestId, (stub) => stub.wake(pentestId)),
    stop: (pentestId, ...rest) => call(pentestId, (stub) => stub.stop(pentestId, ...rest)),
    erase: (pentestId) => call(pentestId, (stub) => stub.erase()),
    callback: (pentestId, token) => call(pentestId, (stub) => stub.callback(token)),
    async events(pentestId, runId, { after, reconnect }) {
      const query = new URLSearchParams({
        pentest: `${pentestId}`,
        run: `${runId}`,
        after: `${after}`,
        reconnect: `${reconnect}`,
      });
      const response = await call(pentestId, (stub) => stub.fetch(`https://run.invalid/events?${query}`));
      if (!response.ok || !response.body) throw new Error(`The run object answered ${response.status}`);
      return response.body;
    },
  };
}
