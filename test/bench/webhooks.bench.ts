import { expect, onTestFinished, test } from "vitest";
import { receiverSettings } from "../support/certificate.ts";
import { Client, control, ok, until } from "../support/client.ts";
import { newReceiver } from "../support/receiver.ts";
import { spawnStack } from "../support/stack.ts";
import { newPentest, newTenant } from "../support/tenant.ts";
import { percentile, printFigures } from "./figures.ts";

const EVENTS = 2000;
/** One bulk change of status publishes this many events. */
const BATCH = 20;
const IDLE_SAMPLES = 40;

test("every event reaches every receiver through crashes, refused publishes and doubled callbacks", async () => {
  const stack = await spawnStack({ env: { ...receiverSettings(), RATE_LIMIT_FACTOR: "1000", LOG_LEVEL: "error" } });
  onTestFinished(() => stack.stop());
  const tenant = await newTenant({ stack });
  const api = () => new Client(stack.base_url, tenant.api.headers);
  const receivers = await Promise.all([newReceiver(), newReceiver(), newReceiver()]);
  const events = ["vulnerability.status_changed", "vulnerability.reopened"];
  for (const { url } of receivers) await ok(api().post("/webhooks", { url, events }));
  const path = `/pentests/${(await newPentest(tenant)).id}/vulnerabilities`;
  const ids: number[] = [];
  for (let n = 0; n < BATCH; n++) {
    ids.push(
      (
        await ok(
          api().post(path, { vulnerability: `Flaw ${n}`, description: "Filed by the benchmark", severity: "low" }),
        )
      ).id,
    );
  }
  const statuses = new Map(ids.map((id) => [id, "open"]));
  async function flip(some: number[]): Promise<void> {
    const status = statuses.get(some[0]!) === "open" ? "in_progress" : "open";
    expect((await ok(api().patch(`${path}/bulk-status`, { vulnerability_ids: some, status }))).updated).toBe(
      some.length,
    );
    for (const id of some) statuses.set(id, status);
  }

  const delays: number[] = [];
  for (let n = 1; n <= IDLE_SAMPLES; n++) {
    const asked = Date.now();
    await flip(ids.slice(0, 1));
    for (const receiver of receivers) delays.push((await receiver.had(n))[n - 1]!.at - asked);
  }

  const faults = (body: object) => control(stack).put("/queue/faults", body);
  const crash = () => stack.kill9().then(() => stack.restart());
  const plan: Record<number, () => Promise<unknown>> = {
    10: () => faults({ double_callbacks: true }),
    30: crash,
    45: () => faults({ refuse_publishes: true }),
    60: () => faults({ double_callbacks: true }),
    80: crash,
  };
  const arrived = () => receivers.map(({ calls }) => new Set(calls.map((call) => call.envelope.id)));
  const started = Date.now();
  for (let round = 0; round < EVENTS / BATCH; round++) {
    await plan[round]?.();
    const before = receivers[0]!.calls.length;
    await flip(ids);
    // Keeping pace with the deliveries lets each fault strike while some are under way.
    if (round < 45 || round >= 60) await until(() => receivers[0]!.calls.length >= before + BATCH / 2);
  }
  const published = (await stack.sql("select id from events where type = any($1)", [events])).map((row) => row.id);
  // Only the stack's own cron and retries bring the rest.
  for (let minutes = 0; minutes < 10 && arrived().some((seen) => seen.size < published.length); minutes++) {
    await until(() => arrived().every((seen) => seen.size >= published.length)).catch(() => {});
  }
  const seconds = (Date.now() - started) / 1000;

  const missing = arrived().flatMap((seen) => published.filter((id) => !seen.has(id)));
  const calls = receivers.reduce((sum, receiver) => sum + receiver.calls.length, 0);
  printFigures("Webhooks", stack, {
    "Events under faults": published.length - IDLE_SAMPLES,
    "Deliveries missing": missing.length,
    Duplicates: calls - published.length * receivers.length + missing.length,
    "Deliveries a second, restarts included": Math.round((EVENTS * receivers.length) / seconds),
    "Idle delay to the first attempt, p50 ms": percentile(delays, 0.5),
    "Idle delay to the first attempt, p95 ms": percentile(delays, 0.95),
  });
  expect(published).toHaveLength(EVENTS + IDLE_SAMPLES);
  expect(missing).toEqual([]);
});
