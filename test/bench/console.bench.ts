import { expect, onTestFinished, test } from "vitest";
import { inBrowser, visit } from "../support/browser.ts";
import { seedFindings } from "../support/many-findings.ts";
import { spawnStack } from "../support/stack.ts";
import { newPentest, newTenant } from "../support/tenant.ts";
import { percentile, printFigures } from "./figures.ts";

const FINDINGS = 10_000;
/** Pixels a frame. A drag of the scrollbar passes most pages; a fast wheel stays long enough to load each. */
const SPEEDS = { "Scrollbar drag": 2000, "Fast wheel": 200 };

interface Scrolled {
  frames: number[];
  longTasks: number[];
  mostRows: number;
  /** Frames in which some row was still waiting for its page. */
  waiting: number;
}

/** Runs in the browser. */
async function scrollToEnd(step: number): Promise<Scrolled> {
  const { document, requestAnimationFrame, PerformanceObserver } = globalThis as any;
  const scroller = document.querySelector(".findings-scroller");
  const seen: Scrolled = { frames: [], longTasks: [], mostRows: 0, waiting: 0 };
  new PerformanceObserver((list: any) =>
    seen.longTasks.push(...list.getEntries().map((task: any) => task.duration)),
  ).observe({ type: "longtask" });
  const frame = () => new Promise<number>((resolve) => requestAnimationFrame(resolve));
  const end = scroller.scrollHeight - scroller.clientHeight;
  let before = await frame();
  for (let top = step; top < end + step; top += step) {
    scroller.scrollTop = top;
    const now = await frame();
    seen.frames.push(now - before);
    before = now;
    seen.mostRows = Math.max(seen.mostRows, scroller.querySelectorAll("tbody tr").length);
    if (scroller.querySelector(".findings-waiting")) seen.waiting++;
  }
  return seen;
}

inBrowser("the findings table", () => {
  test("scrolls through 10,000 findings", async () => {
    // Reading all 100 pages in about a minute is more than the usual rate limit allows.
    const stack = await spawnStack({ env: { RATE_LIMIT_FACTOR: "100" } });
    onTestFinished(() => stack.stop());
    const tenant = await newTenant({ stack });
    await seedFindings(tenant, (await newPentest(tenant)).id, FINDINGS);
    const { page, go } = await visit(tenant);
    let requests = 0;
    page.on("request", (request) => request.url().includes("/api/") && requests++);

    const rows: Record<string, object> = {};
    for (const [name, step] of Object.entries(SPEEDS)) {
      await go("/findings?sort=created_at");
      await page.getByRole("link", { name: "Flaw 1", exact: true }).waitFor();
      requests = 0;
      const { frames, longTasks, mostRows, waiting } = await page.evaluate(scrollToEnd, step);
      await page.getByRole("link", { name: `Flaw ${FINDINGS}`, exact: true }).waitFor();
      expect(mostRows).toBeLessThan(100);
      rows[name] = {
        Frames: frames.length,
        "Median, ms": +percentile(frames, 0.5).toFixed(1),
        "p95, ms": +percentile(frames, 0.95).toFixed(1),
        "Long tasks": longTasks.length,
        "Longest, ms": Math.max(0, ...longTasks),
        "Rows in DOM": mostRows,
        "Frames waiting, %": Math.round((waiting / frames.length) * 100),
        Requests: requests,
      };
    }
    printFigures("Findings table", stack, rows);
  });
});
