import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { build } from "esbuild";
import { afterAll, beforeAll } from "vitest";
import type { Case, Outcome, Reader } from "./worker.ts";

/** Only catches a hang: a case takes milliseconds. */
const LIMIT_MS = Number(process.env.FUZZ_LIMIT_MS ?? 30_000);
/** A Worker's. */
const resourceLimits = { maxOldGenerationSizeMb: 128, stackSizeMb: 1 };

/** Runs cases one at a time in a thread, which is replaced when one of them ends it. */
export function useSandbox(): <Name extends Reader>(reader: Name, input: Case<Name>) => Promise<Outcome> {
  let folder = "";
  let worker: Worker | undefined;

  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), "sallyport-fuzz-"));
    const entryPoints = [join(import.meta.dirname, "worker.ts")];
    await build({
      entryPoints,
      outfile: join(folder, "worker.cjs"),
      bundle: true,
      platform: "node",
      logLevel: "error",
    });
  });
  afterAll(async () => {
    await worker?.terminate();
    await rm(folder, { recursive: true });
  });

  return async (reader, input) => {
    worker ??= new Worker(join(folder, "worker.cjs"), { resourceLimits });
    worker.postMessage({ reader, input });
    const signal = AbortSignal.timeout(LIMIT_MS);
    try {
      return (await once(worker, "message", { signal }))[0];
    } catch (error) {
      await worker.terminate();
      worker = undefined;
      return { fault: signal.aborted ? "It did not end." : String(error) };
    }
  };
}
