import fc from "fast-check";
import { expect, test } from "vitest";
import { definitions, pages, robotsFiles, scripts, sitemaps } from "./grammars/crawl.ts";
import { reports } from "./grammars/imports.ts";
import { relayAnswers, relayCalls } from "./grammars/relay.ts";
import { denials, scopeRules } from "./grammars/scope.ts";
import { forms, inlineFiles } from "./grammars/uploads.ts";
import { mutationsOf } from "./mutations.ts";
import { useSandbox } from "./sandbox.ts";
import type { Case, Reader } from "./worker.ts";

const RUNS = Number(process.env.FUZZ_RUNS ?? 30);
const SEED = Number(process.env.SEED ?? 1);
const MAX_FAULTS = 4;

const CASES: { [Name in Reader]: fc.Arbitrary<Case<Name>> } = {
  report: fc.record({ text: mutationsOf(reports), encoding: fc.constantFrom("utf8", "utf8", "latin1", "utf16le") }),
  scopeRule: mutationsOf(scopeRules),
  denial: denials,
  script: mutationsOf(scripts),
  page: mutationsOf(pages),
  robots: mutationsOf(robotsFiles),
  sitemap: mutationsOf(sitemaps),
  openapi: mutationsOf(definitions),
  multipart: fc.record({ text: mutationsOf(forms), chunks: fc.integer({ min: 2, max: 60 }) }),
  inlineUpload: mutationsOf(inlineFiles),
  relayCall: mutationsOf(relayCalls),
  relayAnswer: mutationsOf(relayAnswers()),
};

const run = useSandbox();

// Cases are not shrunk: each is short as written, and shrinking one that hangs would take the time limit at every step.
test.for(Object.keys(CASES) as Reader[])(
  `%s holds for ${RUNS} cases of seed ${SEED}`,
  { timeout: 0 },
  async (reader) => {
    const faults: string[] = [];
    let read = 0;
    for (const input of fc.sample<Case<Reader>>(CASES[reader], { seed: SEED, numRuns: RUNS, unbiased: true })) {
      const outcome = await run(reader, input);
      if ("read" in outcome) read += outcome.read;
      else if (faults.push(`${outcome.fault}\n${JSON.stringify(input)}`) === MAX_FAULTS) break;
    }
    if (faults.length > 0) expect.fail(faults.join("\n\n"));
    expect(read, "every case was refused, so little was tested").toBeGreaterThan(0);
  },
);
