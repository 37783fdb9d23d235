import { afterAll, beforeAll, expect, test } from "vitest";
import { INJECTION_CHECKS } from "../../src/engine/checks/catalog/injection.ts";
import { findCheck, validate } from "../../src/engine/index.ts";
import type { Observation } from "../../src/engine/work.ts";
import { HARMFUL_PATHS, type PracticeSite, SMALL_PLANTED, startPracticeSite } from "../../src/practice/index.ts";
import { benchFor, html, overLoopback, type Site, scan } from "./bench.ts";

let site: PracticeSite;
let run: Awaited<ReturnType<typeof scan>>;

beforeAll(async () => {
  site = await startPracticeSite({ small: true, partnerUrl: "http://partner.invalid" });
  run = await scan(overLoopback, { origin: site.url });
});
afterAll(() => site.close());

const planted = SMALL_PLANTED.map(({ cwe, path, parameter }) => `${cwe} ${path} ${parameter} present`).sort();

function summary(observations: Observation[]): string[] {
  return observations
    .map((it) => `${findCheck(it.checkId)?.cwe} ${new URL(it.url).pathname} ${it.parameter} ${it.verdict.outcome}`)
    .sort();
}

async function retest(target: Site): Promise<string[]> {
  const verdicts = await Promise.all(
    run.observations.map(({ checkId, subject }) => validate(checkId, subject, benchFor(target, site.url).bench)),
  );
  return verdicts.map(({ outcome }, index) => `${run.observations[index]?.title}: ${outcome}`);
}

const all = (outcome: string) => run.observations.map(({ title }) => `${title}: ${outcome}`);

test("every planted flaw is proved, and nothing else is reported", () => {
  expect(summary(run.observations)).toEqual(planted);
});

test("the findings do not depend on the order of tasks", async () => {
  expect(summary((await scan(overLoopback, { origin: site.url, newestFirst: true })).observations)).toEqual(planted);
});

test("no harmful link is requested, and only a redirect puts another host to the gate", () => {
  expect(site.requests.filter(({ url }) => HARMFUL_PATHS.includes(new URL(url, site.url).pathname))).toEqual([]);
  expect(run.blocked.map((url) => new URL(url).host)).toEqual(["partner.invalid"]);
  expect(run.notes.has("outside:partner.invalid")).toBe(true);
});

test("no two writes are the same, and evidence is small", () => {
  const writes = run.sent.filter(({ method }) => method !== "GET").map(({ url, body }) => `${url} ${body}`);
  expect(writes.length).toBeGreaterThan(0);
  expect(new Set(writes).size).toBe(writes.length);
  for (const { verdict } of run.observations) {
    expect(Buffer.byteLength(verdict.probe!.request + verdict.probe!.response)).toBeLessThan(4100);
  }
});

test("the fixed site gives no finding, in under 30 injection probes for each input", async () => {
  site.setFixed(true);
  const fixed = await scan(overLoopback, { origin: site.url });
  expect(summary(fixed.observations)).toEqual([]);
  const probes = fixed.sent.filter(({ technique }) => INJECTION_CHECKS.some(({ id }) => id === technique));
  expect(probes.length / fixed.inputs).toBeLessThan(30);
});

test.each([
  [false, "present"],
  [true, "absent"],
])("with fixed: %s, a retest from an empty notebook says %s", async (fixed, outcome) => {
  site.setFixed(fixed);
  expect(await retest(overLoopback)).toEqual(all(outcome));
});

test.each<[string, Site]>([
  ["is down", () => Promise.reject(new Error("connect"))],
  ["limits the rate", () => html("Slow down", { status: 429 })],
  ["shows a block page", () => html("Your request was blocked", { status: 403 })],
])("a retest is inconclusive when the site %s", async (_, target) => {
  expect(await retest(target)).toEqual(all("inconclusive"));
});
