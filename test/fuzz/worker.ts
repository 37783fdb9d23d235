import assert from "node:assert/strict";
import { parentPort } from "node:worker_threads";
import { openapi, page, robots, script, sitemap } from "./properties/crawl.ts";
import { report } from "./properties/imports.ts";
import { relayAnswer, relayCall } from "./properties/relay.ts";
import { denial, scopeRule } from "./properties/scope.ts";
import { inlineUpload, multipart } from "./properties/uploads.ts";

/** Each throws when a property does not hold, and otherwise tells how many things it read from the input. */
const READERS = {
  ...{ report, scopeRule, denial, script, page, robots, sitemap, openapi },
  ...{ multipart, inlineUpload, relayCall, relayAnswer },
};

export type Reader = keyof typeof READERS;
export type Case<Name extends Reader> = Parameters<(typeof READERS)[Name]>[0];
export type Outcome = { read: number } | { fault: string };

parentPort?.on("message", async ({ reader, input }: { reader: Reader; input: never }) => {
  try {
    const read = await READERS[reader](input);
    assert.deepEqual([...Object.keys(Object.prototype), ...Object.keys(Array.prototype)], [], "A prototype changed");
    parentPort?.postMessage({ read });
  } catch (error) {
    parentPort?.postMessage({ fault: String((error as Error).stack ?? error).slice(0, 500) });
  }
});
