import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { REPORT_FORMATS } from "../../src/db/schema/reports.ts";
import { projectPath } from "../../src/local/paths.ts";
import { FILE_TYPES } from "../../src/modules/reports/formats.ts";
import { ok } from "../support/client.ts";
import { addFinding, fileOf, finishedPentest, generate } from "../support/seeded-reports.ts";
import { spawnStack } from "../support/stack.ts";
import { newTenant } from "../support/tenant.ts";
import { percentile, printFigures } from "./figures.ts";

const RUNS = 3;
const page = Array.from(
  { length: 30 },
  (_, line) => `<li><a href="/products/${line}">Product number ${line} in the list</a></li>`,
).join("\n");
const probe = {
  seq: 3,
  status: 200,
  request: "GET /search?q=marker HTTP/1.1\nhost: shop.invalid",
  response: `HTTP/1.1 200\n\n${page}`,
};

/** The local runtime has no memory limit, so the renderer runs in Node, and collects garbage before each look at it. */
const MEASURE = `
  import { readFileSync } from "node:fs";
  import { renderHandler } from "../../src/modules/reports/render/handler.ts";
  import { FONTS } from "../support/report-record.ts";
  const live = () => (gc(), process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers);
  let [peak, calls] = [0, 0];
  const { from, concat } = Buffer;
  Buffer.from = (...args) => (++calls % 500 || (peak = Math.max(peak, live())), from(...args));
  Buffer.concat = (...args) => { const whole = concat(...args); if (whole.length > 1e5) peak = Math.max(peak, live()); return whole; };
  await renderHandler(FONTS)(new Request("https://render/" + process.argv[3], { method: "POST", body: readFileSync(process.argv[2]) }));
  console.log(Math.round(peak / 2 ** 20));`;

test("all formats for 100 and 1,000 findings", async () => {
  const stack = await spawnStack({ env: { RATE_LIMIT_FACTOR: "100" } });
  const folder = mkdtempSync(projectPath("dist/bench-"));
  onTestFinished(() => stack.stop().then(() => rmSync(folder, { recursive: true })));
  const tenant = await newTenant({ stack });
  const [small, large] = [await finishedPentest(tenant), await finishedPentest(tenant)];
  await addFinding(tenant, small, "Reflected cross-site scripting", { probe, control: probe, copies: 100 });
  await addFinding(tenant, large, "Reflected cross-site scripting", { probe, control: probe, copies: 1000 });

  async function timed(pentestId: number, format: string) {
    const seconds: number[] = [];
    let report: any;
    for (let run = 0; run < RUNS; run++) {
      const started = performance.now();
      [report] = (await ok(generate(tenant, pentestId, { formats: [format] }))).reports;
      seconds.push((performance.now() - started) / 1000);
    }
    return { seconds: percentile(seconds, 0.5), report };
  }

  const [script, payload] = [join(folder, "measure.mjs"), join(folder, "payload.json")];
  await build({
    stdin: { contents: MEASURE, resolveDir: import.meta.dirname },
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    outfile: script,
  });
  writeFileSync(payload, await fileOf(tenant, (await timed(large, "json")).report));
  const rows: Record<string, object> = {};
  for (const format of REPORT_FORMATS) {
    const [hundred, thousand] = [await timed(small, format), await timed(large, format)];
    const options = ["--expose-gc", "--max-old-space-size=96", script, payload, FILE_TYPES[format].extension];
    const memory = format === "json" ? undefined : await promisify(execFile)(process.execPath, options);
    expect(memory?.stderr ?? "").toBe("");
    rows[format] = {
      "100, s": +hundred.seconds.toFixed(2),
      "1,000, s": +thousand.seconds.toFixed(2),
      Ratio: +(thousand.seconds / hundred.seconds).toFixed(1),
      "File, MB": +(thousand.report.size_bytes / 2 ** 20).toFixed(1),
      "Live memory, MB": memory && Number(memory.stdout),
    };
  }
  printFigures("Reports", stack, rows);
});
