import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@upstash/qstash";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { createScheduler } from "../../src/adapters/qstash.ts";
import type { Alarm } from "../../src/core/ports.ts";
import { registerSchedule } from "../../src/deploy/schedule.ts";
import { readBody, serve } from "../../src/local/http.ts";
import { startQStash } from "../../src/local/services/qstash.ts";

const HOUR = 3_600_000;
const secrets = { token: "qstash-token", currentSigningKey: "sig_current", nextSigningKey: "sig_next" };
const settings = {
  QSTASH_TOKEN: secrets.token,
  QSTASH_CURRENT_SIGNING_KEY: secrets.currentSigningKey,
  QSTASH_NEXT_SIGNING_KEY: secrets.nextSigningKey,
};

beforeEach(() => void vi.spyOn(console, "error").mockImplementation(() => {}));
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

type Answer = [status: number, headers?: Record<string, string>];

async function setUp({ answer = (_body: string): Answer | Promise<Answer> => [200], copyOf = "" } = {}) {
  const dir = mkdtempSync(join(tmpdir(), "qstash-"));
  if (copyOf) cpSync(copyOf, dir, { recursive: true });
  const calls: { url: string; body: string; signature: string; retried: number }[] = [];
  const jobs = await serve(async (request, response) => {
    const body = (await readBody(request)).toString();
    const { "upstash-signature": signature, "upstash-retried": retried } = request.headers;
    calls.push({ url: jobs.url + request.url, body, signature: String(signature), retried: Number(retried) });
    const [status, headers] = await answer(body);
    response.writeHead(status, headers).end();
  });
  const qstash = await startQStash({ dir, ...secrets });
  onTestFinished(async () => {
    await qstash.close();
    await jobs.close();
    rmSync(dir, { recursive: true });
  });
  const url = `${jobs.url}/jobs/mail?v=1`;
  const alarm = (key: string, inMs = 0): Alarm => ({ url, body: key, key, dueAt: new Date(Date.now() + inMs) });
  const schedulerWith = (changes = {}) => createScheduler({ ...settings, QSTASH_URL: qstash.url, ...changes });
  const bodies = () => qstash.waiting().map((message) => message.body);
  return { dir, qstash, jobs, calls, alarm, bodies, scheduler: schedulerWith(), schedulerWith };
}

test("a callback is signed for its own address and body, under either key", async () => {
  const { qstash, jobs, calls, alarm, scheduler, schedulerWith } = await setUp();
  qstash.deliverTo(jobs.url);
  expect(await scheduler.set([{ ...alarm("a"), body: '{"name":"żółw"}' }])).toEqual([true]);
  await expect.poll(() => calls.length).toBe(1);
  const call = calls[0]!;
  expect(call).toMatchObject({ url: alarm("a").url, body: '{"name":"żółw"}' });
  expect(await scheduler.verify(call)).toBe(true);
  expect(await scheduler.verify({ ...call, body: "{}" })).toBe(false);
  expect(await scheduler.verify({ ...call, url: `${jobs.url}/jobs/other` })).toBe(false);
  expect(await scheduler.verify({ ...call, signature: "" })).toBe(false);
  const other = { QSTASH_CURRENT_SIGNING_KEY: "sig_other" };
  expect(await schedulerWith(other).verify(call)).toBe(false);
  expect(await schedulerWith({ ...other, QSTASH_NEXT_SIGNING_KEY: "sig_current" }).verify(call)).toBe(true);
});

test("a due alarm is due at once, and a later one is never early", async () => {
  const { qstash, alarm, scheduler } = await setUp();
  vi.useFakeTimers({ toFake: ["Date"], now: new Date("2030-01-01T00:00:00.600Z") });
  await scheduler.set([alarm("later", 1500), alarm("now")]);
  expect(qstash.waiting().map((message) => message.due_at)).toEqual([
    "2030-01-01T00:00:00.600Z",
    "2030-01-01T00:00:03.000Z",
  ]);
});

test("a delayed message arrives by itself", async () => {
  const { qstash, jobs, calls } = await setUp();
  qstash.deliverTo(jobs.url);
  const client = new Client({ baseUrl: qstash.url, token: secrets.token, devMode: false });
  await client.publish({ url: `${jobs.url}/jobs/sla`, body: "far", delay: "1d" });
  await client.publish({ url: `${jobs.url}/jobs/sla`, body: "near", delay: 1 });
  await expect.poll(() => calls.map((call) => call.body), { timeout: 4000 }).toEqual(["near"]);
});

test("a colon in a key and a delay past seven days fail alone", async () => {
  const { alarm, bodies, scheduler } = await setUp();
  const alarms = [alarm("a:b"), alarm("fine"), alarm("far", 8 * 24 * HOUR)];
  expect(await scheduler.set(alarms)).toEqual([false, true, false]);
  expect(bodies()).toEqual(["fine"]);
});

test("a key is a duplicate for ten minutes", async () => {
  const { alarm, bodies, scheduler } = await setUp();
  expect(await scheduler.set([alarm("a"), alarm("a")])).toEqual([true, true]);
  expect(bodies()).toEqual(["a"]);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 601_000 });
  await scheduler.set([alarm("a")]);
  expect(bodies()).toEqual(["a", "a"]);
});

test("an outage or a wrong token takes no alarm and throws nothing", async () => {
  const { qstash, alarm, bodies, scheduler, schedulerWith } = await setUp();
  expect(await schedulerWith({ QSTASH_TOKEN: "wrong" }).set([alarm("a")])).toEqual([false]);
  qstash.failPublishes(true);
  expect(await scheduler.set([alarm("b")])).toEqual([false]);
  qstash.failPublishes(false);
  await scheduler.set([alarm("c")]);
  expect(bodies()).toEqual(["c"]);
});

test("a failure is retried three times with growing waits, and 489 is not", async () => {
  const answer = (body: string): Answer => (body === "stop" ? [489, { "upstash-nonretryable-error": "true" }] : [404]);
  const { qstash, jobs, calls, alarm, scheduler } = await setUp({ answer });
  vi.useFakeTimers({ toFake: ["Date"] });
  qstash.deliverTo(jobs.url);
  await scheduler.set([alarm("stop", HOUR), alarm("fail", HOUR)]);
  const waits = [];
  while (await qstash.release()) {
    waits.push(qstash.waiting().map(({ due_at }) => Math.round((Date.parse(due_at) - Date.now()) / 1000)));
  }
  expect(waits).toEqual([[12], [148], [1808], []]);
  expect(calls.filter((call) => call.body === "fail").map((call) => call.retried)).toEqual([0, 1, 2, 3]);
});

test("a slow delivery holds no other back", async () => {
  const answer = (body: string) => (body === "slow" ? new Promise<Answer>(() => {}) : ([200] as Answer));
  const { qstash, jobs, alarm, bodies, scheduler } = await setUp({ answer });
  qstash.deliverTo(jobs.url);
  const alarms = [alarm("slow"), ...Array.from({ length: 150 }, (_, index) => alarm(`quick-${index}`))];
  expect(await scheduler.set(alarms)).toEqual(alarms.map(() => true));
  await expect.poll(bodies, { timeout: 4000 }).toEqual(["slow"]);
});

test("release delivers only what matches, and twice when deliveries are doubled", async () => {
  const { qstash, jobs, calls, alarm, bodies, scheduler } = await setUp();
  qstash.deliverTo(jobs.url);
  await scheduler.set([alarm("one", HOUR), alarm("two", 2 * HOUR), alarm("three", 3 * HOUR)]);
  expect(await qstash.release({ url_includes: "/webhook" })).toBe(0);
  expect(await qstash.release({ body_includes: "two" })).toBe(1);
  qstash.doubleDeliveries(true);
  expect(await qstash.release({ ids: [qstash.waiting()[0]!.id] })).toBe(1);
  expect(calls.map((call) => call.body)).toEqual(["two", "one", "one"]);
  expect(bodies()).toEqual(["three"]);
});

test("after a crash that tore the journal, unfinished messages reach the new origin", async () => {
  const before = await setUp({ answer: (body) => (body === "underway" ? new Promise(() => {}) : [200]) });
  before.qstash.deliverTo(before.jobs.url);
  await before.scheduler.set([before.alarm("done"), before.alarm("underway"), before.alarm("later", HOUR)]);
  await expect.poll(before.bodies).toEqual(["underway", "later"]);
  appendFileSync(join(before.dir, "messages.jsonl"), '{"put":{"id":"msg_to');

  const after = await setUp({ copyOf: before.dir });
  await after.scheduler.set([after.alarm("done"), after.alarm("new", 2 * HOUR)]);
  expect(after.bodies()).toEqual(["underway", "later", "new"]);
  after.qstash.deliverTo(after.jobs.url);
  await expect.poll(after.bodies).toEqual(["later", "new"]);
  expect(await after.scheduler.verify(after.calls[0]!)).toBe(true);
  expect((await setUp({ copyOf: after.dir })).bodies()).toEqual(["later", "new"]);
});

test("compaction forgets what was delivered and keeps what waits", async () => {
  const { dir, qstash, jobs, alarm, scheduler } = await setUp();
  qstash.deliverTo(jobs.url);
  await scheduler.set([{ ...alarm("a", HOUR), body: "delivered" }]);
  await qstash.release();
  await scheduler.set(Array.from({ length: 1100 }, (_, index) => alarm(`later-${index}`, HOUR)));
  expect(readFileSync(join(dir, "messages.jsonl"), "utf8")).not.toContain("delivered");
  expect((await setUp({ copyOf: dir })).bodies()).toHaveLength(1100);
});

test("a schedule that is registered twice fires once in five minutes", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "Date"] });
  const dir = mkdtempSync(join(tmpdir(), "qstash-"));
  const qstash = await startQStash({ dir, ...secrets });
  onTestFinished(async () => {
    await qstash.close();
    rmSync(dir, { recursive: true });
  });
  const access = { ...settings, QSTASH_URL: qstash.url, JOBS_URL: qstash.url };
  await registerSchedule(access, new AbortController().signal);
  await registerSchedule(access, new AbortController().signal);
  vi.advanceTimersByTime(5 * 60_000);
  expect(qstash.waiting()).toMatchObject([{ url: `${qstash.url}/sweeps` }]);
});
