import { build } from "esbuild";
import { Miniflare, NoOpLog, type WorkerOptions } from "miniflare";
import { Pool } from "undici";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { readBundle, type WorkerRole } from "../../src/local/bundles.ts";
import { projectPath } from "../../src/local/paths.ts";
// Importing it also gives every workerd that is started here the stack's own V8 flags.
import { LOOPBACK } from "../../src/local/runtime.ts";
import { seedFindings } from "../support/many-findings.ts";
import { type PrivateStack, spawnStack } from "../support/stack.ts";
import { newPentest, newTenant } from "../support/tenant.ts";
import { cpuOf, workerdOf } from "./cpu.ts";
import { percentile, printFigures } from "./figures.ts";

const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const CONCURRENCY = 16;
const ROUNDS = 5;
const REQUESTS = Math.ceil(800 * SCALE);
const STARTS = Math.ceil(11 * SCALE);
const ROLES: WorkerRole[] = ["api", "stream", "jobs", "render"];
const linux = process.platform === "linux";

let stack: PrivateStack;
beforeAll(async () => {
  stack = await spawnStack({ env: { RATE_LIMIT_FACTOR: "1000" } });
}, 120_000);
afterAll(() => stack?.stop());

const median = (values: number[]) => percentile(values, 0.5);
const runtimeOf = (workers: WorkerOptions[]) =>
  new Miniflare({
    host: LOOPBACK,
    cf: false,
    log: new NoOpLog(),
    handleRuntimeStdio: (stdout: any) => stdout.resume(),
    workers,
  });

function scriptWorker(script: string): WorkerOptions {
  const { compatibilityDate, compatibilityFlags } = readBundle("api");
  const modules = [{ type: "ESModule" as const, path: projectPath("worker.js"), contents: script }];
  return { compatibilityDate, compatibilityFlags, modules, bindings: stack.settings };
}

/** Requests a second, and CPU milliseconds a request in workerd and in the gateways. */
async function round(url: URL, headers: Record<string, string>, workerd: number | undefined) {
  const pool = new Pool(url.origin, { connections: CONCURRENCY });
  const cpu = () => (workerd ? [cpuOf(workerd), cpuOf(stack.pid)] : []);
  const [before, started] = [cpu(), performance.now()];
  let left = REQUESTS;
  async function client(): Promise<void> {
    while (left-- > 0) {
      const { body } = await pool.request({ method: "GET", path: url.pathname + url.search, headers });
      const answer: any = await body.json();
      if (answer.data?.items.length !== 50) throw new Error(`Not 50 rows: ${JSON.stringify(answer)}`);
    }
  }
  await Promise.all(Array.from({ length: CONCURRENCY }, client));
  const rate = (1000 * REQUESTS) / (performance.now() - started);
  const [worker = Number.NaN, gateways = Number.NaN] = cpu().map((now, index) => (now - before[index]!) / REQUESTS);
  await pool.close();
  return { rate, worker, gateways };
}

test("a page of 50 findings against the floor", async () => {
  const tenant = await newTenant({ stack });
  const pentest = await newPentest(tenant);
  await seedFindings(tenant, pentest.id, 10_000);
  await stack.sql("analyze");
  const { outputFiles } = await build({
    entryPoints: [projectPath("test/bench/floor-worker.ts")],
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
  });
  const floor = runtimeOf([scriptWorker(outputFiles[0]!.text)]);
  onTestFinished(() => floor.dispose());
  const floorUrl = new URL(`/${tenant.id}`, await floor.ready);
  const path = `/pentests/${pentest.id}/vulnerabilities?per_page=50`;
  const [floorPid, stackPid] = linux ? [process.pid, stack.pid].map(workerdOf) : [];

  const pairs = [];
  for (let index = 0; index <= ROUNDS; index++) {
    pairs.push({
      floor: await round(floorUrl, {}, floorPid),
      page: await round(new URL(stack.base_url + path), tenant.api.headers, stackPid),
    });
  }
  // The first pair warms the compilers up.
  const counted = pairs.slice(1);
  const figuresOf = (side: "floor" | "page") => ({
    "a second": Math.round(median(counted.map((pair) => pair[side].rate))),
    "of the floor": median(counted.map((pair) => pair[side].rate / pair.floor.rate)).toFixed(2),
    "Worker CPU ms": median(counted.map((pair) => pair[side].worker)).toFixed(2),
    "gateway CPU ms": median(counted.map((pair) => pair[side].gateways)).toFixed(2),
  });
  printFigures(`Medians of ${ROUNDS} rounds of ${REQUESTS} requests, ${CONCURRENCY} at once`, stack, {
    floor: figuresOf("floor"),
    "50 findings": figuresOf("page"),
  });

  expect((await tenant.api.get(path)).headers.get("ratelimit-remaining")).not.toBeNull();
  await stack.sql("delete from api_tokens where user_id = $1", [tenant.id]);
  expect((await tenant.api.get(path)).status).toBe(401);
});

/** The CPU that a new workerd uses until it is ready, and then for one request. */
async function start(worker: WorkerOptions, path: string, headers: Record<string, string>) {
  const runtime = runtimeOf([worker]);
  try {
    const url = new URL(path, await runtime.ready);
    const pid = workerdOf(process.pid);
    const ready = cpuOf(pid);
    const response = await fetch(url, { headers });
    await response.arrayBuffer();
    return { ready, request: cpuOf(pid) - ready, status: response.status };
  } finally {
    await runtime.dispose();
  }
}

test.runIf(linux)("each Worker's start-up", async () => {
  const { api } = await newTenant({ stack });
  const empty = scriptWorker("export default { fetch: () => new Response() };");
  const paths = { api: "/api/v2/pentests", stream: "/health", jobs: "/health", render: "/" };
  const samples = [];
  for (let index = 0; index < STARTS; index++) {
    const base = await start(empty, "/", {});
    for (const role of ROLES) {
      const alone = { ...readBundle(role), bindings: stack.settings, serviceBindings: {}, durableObjects: {} };
      const { ready, request, status } = await start(alone, paths[role], api.headers);
      // The render Worker has no cheap request to answer.
      if (role !== "render") expect(status, role).toBe(200);
      samples.push({ role, ready: ready - base.ready, request: request - base.request });
    }
  }
  const rows = ROLES.map((role) => {
    const own = samples.filter((sample) => sample.role === role);
    const request = role === "render" ? "" : Math.round(median(own.map(({ request }) => request)));
    return [role, { "start-up": Math.round(median(own.map(({ ready }) => ready))), "first request": request }];
  });
  printFigures(`CPU ms above an empty Worker's, median of ${STARTS} starts`, stack, Object.fromEntries(rows));
});
