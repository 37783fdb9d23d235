import { expect, onTestFinished, test } from "vitest";
import { printFigures } from "../bench/figures.ts";
import { until } from "../support/client.ts";
import { chance } from "./chance.ts";
import { inflict, plan } from "./faults.ts";
import { INVARIANTS } from "./invariants.ts";
import { startRig } from "./rig.ts";
import { startWorkload, sweep } from "./workload.ts";
import { populate, TURN_MICROS, type World } from "./world.ts";

const SEED = process.env.SEED || "1";
const ROUNDS = Number(process.env.ROUNDS || 1);
const SETTLE_MINUTES = 3;

/** Lets the service finish what it owes. Only its waits between retries are cut short. */
async function settle(world: World): Promise<void> {
  const { sql } = world.rig.stack;
  const owing = `select 1 from runs where finished_at is null
    union all select 1 from outbox where due_at <= now() or job like 'webhooks.%'`;
  let sweptAt = 0;
  const idle = async () => {
    if (Date.now() - sweptAt > 2000) {
      await sql("update outbox set remind_at = now() where due_at < now() - interval '2 seconds'");
      await sweep(world);
      sweptAt = Date.now();
    }
    return (await sql(owing)).length === 0;
  };
  // What is still owed after that shows as a breach.
  for (let minute = 0; minute < SETTLE_MINUTES; minute++) if (await until(idle).catch(() => false)) return;
}

async function counts({ rig, caller: { replies }, acknowledged, receiver, customer }: World) {
  const having = (code: string) => replies.filter((reply) => reply.code === code).length;
  const events = new Set(receiver.calls.map(({ envelope }) => envelope.id)).size;
  const [{ found }] = await rig.stack.sql(
    `select count(distinct pentest_id)::int as found from sightings join findings on findings.id = finding_id
     where source <> 'manual' and validation_status = 'validated'`,
  );
  return {
    Requests: replies.length,
    "Answered 503": having("service_unavailable"),
    "Cut off by a kill": replies.filter(({ status }) => status === -1).length,
    "Answers that a proxy dropped": Object.values(rig.proxies).reduce((sum, { dropped }) => sum + dropped, 0),
    "Retries given the first answer": replies.filter(({ replayed }) => replayed).length,
    "Retries told that the answer was lost": having("idempotency_answer_lost"),
    ...Object.fromEntries(Object.entries(acknowledged).map(([kind, marks]) => [`Acknowledged ${kind}`, marks.length])),
    "Runs that proved the site's flaw": found,
    "Events delivered": events,
    "Deliveries repeated": receiver.calls.length - events,
    "Invoice items": rig.stripe.all("invoiceitems", customer).length,
    "Slowest answer, ms": Math.max(...replies.map(({ ms }) => ms)),
  };
}

test(`the service is whole after faults (SEED=${SEED} ROUNDS=${ROUNDS})`, async () => {
  if (!Number.isInteger(ROUNDS) || ROUNDS < 1 || ROUNDS > 50) throw new Error("ROUNDS must be from 1 to 50.");
  const world = await populate(await startRig(SEED));
  const stopWorkload = startWorkload(world, chance(SEED, "workload"));
  onTestFinished(() => void stopWorkload());
  const faults = plan(ROUNDS, chance(SEED, "plan"));
  const waits: Record<string, number> = {};
  const started = performance.now();
  for (const fault of faults) {
    console.log(`${((performance.now() - started) / 1000).toFixed(0)} s: ${JSON.stringify(fault)}`);
    for (const [name, ms] of Object.entries(await inflict(world, fault))) waits[name] = Math.max(waits[name] ?? 0, ms);
  }
  const { budget } = (await world.rig.stack.sql("select monthly_budget_micros as budget from tiers where id = 2"))[0];
  await until(() => world.acknowledged.turns.length * TURN_MICROS > Number(budget) + TURN_MICROS, "overage");
  await stopWorkload();
  await settle(world);
  await sweep(world);
  await settle(world);

  printFigures(`${faults.length} faults, seed ${SEED}`, world.rig.stack, await counts(world));
  printFigures("Longest wait of a call that needs the service, ms", world.rig.stack, waits);
  for (const [name, { breaches }] of Object.entries(INVARIANTS)) expect.soft(await breaches(world), name).toEqual([]);
  for (const [name, { breaches, sabotage }] of Object.entries(INVARIANTS)) {
    const before = await breaches(world);
    await sabotage(world);
    expect.soft((await breaches(world)).length, `${name}, once broken on purpose`).toBeGreaterThan(before.length);
  }
});
