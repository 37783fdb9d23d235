import { createHash } from "node:crypto";
import { parse } from "csv-parse/sync";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ok } from "../support/client.ts";
import { formOf, SAMPLES } from "../support/files.ts";
import { seedFindings } from "../support/many-findings.ts";
import { addModel, modelServer } from "../support/model-server.ts";
import { launch, smallSite, Watcher } from "../support/runs.ts";
import { SHOP, zapAlert, zapReport } from "../support/scanner-reports.ts";
import { authorisedPentest, newPentest, newTenant, type Tenant } from "../support/tenant.ts";
import { printFigures } from "./figures.ts";
import { type InspectedStack, inspectedStack, type Measured, measure } from "./memory.ts";

const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const MB = 2 ** 20;
const READERS = 200;
const LINKS_PER_PAGE = 20;
const PROSE = "The value of this parameter is written into the page without being encoded. ";

let stack: InspectedStack;
const rows: Record<string, object> = {};

beforeAll(async () => {
  stack = await inspectedStack({ RATE_LIMIT_FACTOR: "1000" });
}, 120_000);
afterAll(() => {
  printFigures("Large work. Costs per unit are ratios to a fifth of the size", stack, rows);
  return stack.stop();
}, 60_000);

const figuresOf = ({ seconds, cpuSeconds, idle, live, withGarbage }: Measured<unknown>) => ({
  Seconds: +seconds.toFixed(1),
  "CPU, s": +cpuSeconds.toFixed(1),
  "Before, MB": idle,
  "Live, MB": live,
  "With garbage, MB": withGarbage,
});

/** Does the work at a fifth of the size and in full. Costs per unit are the full size's to the fifth's: 1 is linear, 5 quadratic. */
async function compare(name: string, full: number, work: (size: number) => Promise<Measured<unknown>>) {
  const size = Math.round(full * SCALE);
  const [fifth, whole] = [await work(Math.round(size / 5)), await work(size)];
  rows[name] = {
    Size: size,
    ...figuresOf(whole),
    "Time per unit": +(whole.seconds / fifth.seconds / 5).toFixed(2),
    "CPU per unit": +(whole.cpuSeconds / fifth.cpuSeconds / 5).toFixed(2),
    "Live at a fifth, MB": fifth.live,
  };
}

const COUNT_IN: Record<string, (text: string) => number> = {
  json: (text) => JSON.parse(text).data.vulnerabilities.length,
  csv: (text) => parse(text, { bom: true }).length - 1,
  sarif: (text) => JSON.parse(text).runs.flatMap((run: any) => run.results).length,
  defectdojo: (text) => JSON.parse(text).findings.length,
};

test("export", async () => {
  const tenant = await newTenant({ stack });
  const pentests = new Map<number, number>();
  async function pentestWith(count: number): Promise<number> {
    if (!pentests.has(count)) {
      pentests.set(count, (await newPentest(tenant)).id);
      await seedFindings(tenant, pentests.get(count)!, count, PROSE.repeat(7));
      await stack.sql("analyze findings, sightings");
    }
    return pentests.get(count)!;
  }
  for (const [format, countIn] of Object.entries(COUNT_IN)) {
    await compare(`Export as ${format}, findings`, 50_000, async (count) => {
      const path = `/pentests/${await pentestWith(count)}/vulnerabilities/export?format=${format}`;
      const measured = await measure(stack, "api", async () => (await tenant.api.fetch("GET", path)).text());
      expect(countIn(measured.result)).toBe(count);
      return measured;
    });
  }
});

test("import", async () => {
  const alert = (n: number) =>
    zapAlert("40012", "Cross-site scripting", 79, [{ uri: `${SHOP}/find`, method: "GET", param: `q${1e6 + n}` }], {
      desc: `<p>${PROSE.repeat(20)}</p>`,
      solution: `<p>${PROSE.repeat(4)}</p>`,
    });
  await compare("Import of ZAP JSON, bytes", 20 * MB - 1000, async (bytes) => {
    const tenant = await newTenant({ stack });
    const path = `/pentests/${(await newPentest(tenant)).id}/vulnerabilities/import`;
    const length = Math.floor(bytes / (JSON.stringify(alert(0)).length + 1));
    const file = zapReport(Array.from({ length }, (_, n) => alert(n)));
    const measured = await measure(stack, "api", () => ok(tenant.api.post(path, file)));
    expect(measured.result).toMatchObject({ created: length, skipped: [] });
    return measured;
  });
});

test.each(["multipart", "base64"])("chat upload as %s", async (encoding) => {
  const [tenant, server] = await Promise.all([newTenant({ stack }), modelServer(() => ({ text: "Seen" }))]);
  const [agent] = await stack.sql(
    `insert into agents (owner_id, name, role, instructions, agent_type, model_id, tools)
     values ($1, 'Helper', 'helper', '', 'general', $2, '{}') returning id`,
    [tenant.id, (await addModel(server, {}, stack)).id],
  );
  await compare(`Chat upload as ${encoding}, bytes`, 50 * MB, async (bytes) => {
    const file = Buffer.concat([SAMPLES.pdf, Buffer.alloc(bytes - SAMPLES.pdf.length, PROSE)]);
    const form = formOf(encoding === "multipart" ? [["large.pdf", file]] : []);
    const inline = encoding === "base64" ? { file_name: "large.pdf", file_data: file.toString("base64") } : {};
    for (const [name, value] of Object.entries({ agent_id: agent.id, user_prompt: "Read this", ...inline }))
      form.append(name, value);
    const send = async () => new Watcher(await tenant.stream.fetch("POST", "/chat", form)).end();
    const measured = await measure(stack, "stream", send);
    expect(measured.result.type).toBe("complete");
    expect(server.requests.at(-1)!.raw).toContain("large.pdf");
    return measured;
  });
});

/** A tree of pages. Each has a name of its own in letters, so that no two have one shape. */
async function treeOfPages(pages: number, opened?: Promise<void>) {
  const parentOf = (n: number) => Math.floor((n - 1) / LINKS_PER_PAGE);
  const nameOf = (n: number) => [...`${n}`].map((digit) => "ghjkmnpqrs"[+digit]).join("");
  const pathOf = (n: number): string => (n === 0 ? "/" : `${pathOf(parentOf(n))}topic${nameOf(n)}/`);
  const numbers = new Map(Array.from({ length: pages }, (_, n) => [pathOf(n), n]));
  const unread = new Set(numbers.keys());
  const site = await smallSite(async ({ pathname }) => {
    await opened;
    const n = numbers.get(pathname);
    if (n === undefined) return undefined;
    unread.delete(pathname);
    const children = Array.from({ length: LINKS_PER_PAGE }, (_, k) => n * LINKS_PER_PAGE + k + 1);
    const links = [0, ...children.filter((child) => child < pages)].map((to) => `<a href="${pathOf(to)}">Read</a>`);
    return `<h1>Topic ${nameOf(n)}</h1>${links.join("")}${`<p>${PROSE}</p>`.repeat(60)}`;
  });
  const tenant = await newTenant({ stack });
  const terms = { max_concurrency: 6, max_requests: 1_000_000 };
  const { id } = await authorisedPentest(tenant, site.url, terms, { mode: "guided" });
  return { tenant, id, unread, crawl: () => launch(tenant, id, { mode: "guided", phase_id: 1 }) };
}

const open = (tenant: Tenant, id: number) => tenant.stream.fetch("GET", `/pentest/${id}/stream?after=0`);

/** Of all that follows `reconnected`, without keepalives. */
async function digestOf(response: Response): Promise<string> {
  const frames = (await response.text()).split("\n\n").filter((frame) => frame.startsWith("data:"));
  return createHash("sha256").update(frames.slice(1).join()).digest("hex");
}

test("crawl", async () => {
  await compare("Crawl, pages", 5000, async (pages) => {
    const site = await treeOfPages(pages);
    const measured = await measure(stack, "stream", async () => (await site.crawl()).end());
    expect(measured.result.type).toBe("complete");
    expect([...site.unread]).toEqual([]);
    return measured;
  });
});

test("streams", async () => {
  let begin = () => {};
  const opened = new Promise<void>((resolve) => {
    begin = resolve;
  });
  const { tenant, id, crawl } = await treeOfPages(Math.round(300 * SCALE), opened);
  await (await crawl()).drop();
  const measured = await measure(stack, "stream", async () => {
    const [stalled, ...others] = await Promise.all(Array.from({ length: READERS }, () => open(tenant, id)));
    begin();
    return { stalled: stalled!, digests: await Promise.all(others.map(digestOf)) };
  });
  const { stalled, digests } = measured.result;
  const replay = new Watcher(await open(tenant, id));
  expect((await replay.end()).type).toBe("complete");
  const numbers = replay.seen.slice(1).map((event) => event.seq);
  expect(numbers).toEqual(numbers.map((_, index) => index + 1));
  const whole = await digestOf(await open(tenant, id));
  expect([...digests, await digestOf(stalled)]).toEqual(Array(READERS).fill(whole));
  rows[`${READERS} streams, events`] = {
    Size: numbers.length,
    ...figuresOf(measured),
  };
});
