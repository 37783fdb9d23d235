import { counted } from "../../core/words.ts";
import type { Reach, RunRow } from "../../db/schema/runs.ts";
import { gapsOfTests, testsAmong } from "./gaps.ts";
import type { CoverageSummary, Gap } from "./schemas.ts";

const MAX_NAMED = 5;

export interface Assessed {
  gaps: Gap[];
  summary: CoverageSummary;
}

function named(names: string[]): string {
  const more = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function sentence(figures: Omit<CoverageSummary, "text">): string {
  const { identities, out_of_scope_hosts: outside, gap_kinds: kinds } = figures;
  const reached = `reached ${counted(figures.endpoints_reached, "endpoint")}`;
  const as = identities.length > 0 ? `signed in as ${named(identities)}` : "without signing in";
  return [
    `The test ${reached} and probed ${figures.endpoints_probed} with ${counted(figures.requests_sent, "request")}, ${as}.`,
    ...(outside.length > 0 ? [`Seen but out of scope: ${named(outside)}.`] : []),
    ...(kinds.length > 0 ? [`It is incomplete (${kinds.join(", ").replaceAll("_", " ")}).`] : []),
  ].join(" ");
}

/** Judges a pentest by its runs. Endpoints and checks are as the last run to end left them, unless `fresh` is given. */
export function coverageOf(runs: RunRow[], fresh?: Reach): Assessed {
  const tests = testsAmong(runs);
  const gaps = gapsOfTests(tests);
  const reach = fresh ?? tests.find((run) => run.reach)?.reach;
  const surveyed = (list: "identities" | "outsideHosts"): string[] =>
    [...new Set(tests.flatMap(({ survey }) => survey?.[list] ?? []))].sort();
  const figures = {
    complete: tests.length > 0 && gaps.length === 0,
    requests_sent: tests.reduce((sum, run) => sum + run.requestsSent, 0),
    requests_blocked: tests.reduce((sum, run) => sum + run.requestsBlocked, 0),
    endpoints_reached: reach?.endpoints ?? 0,
    endpoints_probed: reach?.probed ?? 0,
    checks_run: reach?.checks ?? 0,
    identities: surveyed("identities"),
    out_of_scope_hosts: surveyed("outsideHosts"),
    gap_kinds: [...new Set(gaps.map(({ kind }) => kind))],
  };
  const text = tests.length > 0 ? sentence(figures) : "No test was run against the assets.";
  return { gaps, summary: { ...figures, text } };
}
