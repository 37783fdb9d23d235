import { expect, onTestFinished, test } from "vitest";
import { ok, until } from "../support/client.ts";
import { findingsOf, launch, smallSite } from "../support/runs.ts";
import { spawnStack } from "../support/stack.ts";
import { authorisedPentest, newTenant } from "../support/tenant.ts";
import { percentile, printFigures } from "./figures.ts";

const RUNS = Math.max(2, Math.round(20 * Number(process.env.BENCH_SCALE ?? 1)));
const KILLS = Math.ceil(RUNS / 2);
const MAX_RPS = 10;

/** A search page that reflects its input, and some pages that are sound. */
function shop(pages: number) {
  const links = Array.from({ length: pages }, (_, page) => `<a href="/item-${page.toString(36)}x?view=1">Item</a>`);
  return smallSite(({ pathname, searchParams }) => {
    if (pathname === "/search") return `<p>Nothing for ${searchParams.get("q")}</p>`;
    if (pathname === "/") return `<a href="/search?q=tea">Tea</a>${links.join("")}`;
    return /^\/item-\w+x$/.test(pathname) ? `<h1>${pathname}</h1>` : undefined;
  });
}

test(`${RUNS} runs at once all finish, and kill answers while they go`, async () => {
  const stack = await spawnStack({ env: { RATE_LIMIT_FACTOR: "1000", LOG_LEVEL: "error" } });
  onTestFinished(() => stack.stop());
  // An owner has only so many slots, so each run gets an owner.
  async function prepare(pages: number) {
    const [tenant, site] = await Promise.all([newTenant({ stack }), shop(pages)]);
    return { tenant, site, id: (await authorisedPentest(tenant, site.url, { max_rps: MAX_RPS })).id };
  }
  const finishing = await Promise.all(Array.from({ length: RUNS }, () => prepare(5)));
  const doomed = await Promise.all(Array.from({ length: KILLS }, () => prepare(20)));
  const running = async () => (await stack.sql("select 1 from runs where status = 'running'")).length;

  const started = performance.now();
  const watchers = await Promise.all(finishing.map(({ tenant, id }) => launch(tenant, id)));
  const ends = watchers.map((watcher) => watcher.end());
  const kills: { ms: number; others: number; sent: number }[] = [];
  // Beside those, one more run at a time is launched and killed.
  for (const { tenant, site, id } of doomed) {
    ends.push((await launch(tenant, id)).end());
    await until(() => site.requests.length >= 3, "the run to send");
    const asked = performance.now();
    await ok(tenant.api.post(`/pentests/${id}/kill`, {}));
    kills.push({ ms: Math.round(performance.now() - asked), sent: site.requests.length, others: await running() });
  }
  const last = await Promise.all(ends);
  const seconds = (performance.now() - started) / 1000;

  const requests = [...finishing, ...doomed].reduce((sum, { site }) => sum + site.requests.length, 0);
  const times = kills.map(({ ms }) => ms);
  printFigures("Runs at once", stack, {
    "Runs completed": last.filter(({ type }) => type === "complete").length,
    "Seconds until the last": Math.round(seconds),
    "Requests to the targets": requests,
    Kills: KILLS,
    "Fewest other runs going at a kill": Math.min(...kills.map(({ others }) => others)),
    "Kill, p50 ms": percentile(times, 0.5),
    "Kill, slowest ms": Math.max(...times),
    "Requests that arrived after a kill": doomed.reduce(
      (sum, { site }, n) => sum + site.requests.length - kills[n]!.sent,
      0,
    ),
  });
  expect(last.slice(0, RUNS).map(({ type }) => type)).toEqual(Array(RUNS).fill("complete"));
  expect(await stack.sql("select 1 from runs where status = 'killed'")).toHaveLength(KILLS);
  for (const { tenant, id } of finishing) {
    expect((await findingsOf(tenant, id)).map(({ cwe_id }) => cwe_id)).toContain("CWE-79");
  }
});
