import { Client, ok, until } from "../support/client.ts";
import { addModel, modelServer } from "../support/model-server.ts";
import { newReceiver } from "../support/receiver.ts";
import { smallSite } from "../support/runs.ts";
import { newPentest, newTenant } from "../support/tenant.ts";
import { Caller } from "./caller.ts";
import type { Rig } from "./rig.ts";

export const EVENTS = ["vulnerability.created", "vulnerability.status_changed", "pentest.completed"];
/** Dear enough that a few turns spend a month's budget, so that most are on demand. */
export const TURN_MICROS = 7_001_234;

export type World = Awaited<ReturnType<typeof populate>>;

/** A customer with a paid plan, on-demand usage and a chat agent. */
async function newPayer({ stack, stripe }: Rig) {
  const model = await modelServer([{ text: "Fix the search page.", usage: { input: TURN_MICROS - 20, output: 10 } }]);
  const payer = await newTenant({ stack, tier: 1 });
  const { customer } = stripe.pay((await ok(payer.api.post("/billing/checkout", { tier_id: 2 }))).session_id);
  for (const body of stripe.events.splice(0).map((event) => JSON.stringify(event))) {
    await ok(new Client(stack.base_url).post("/webhooks/payments", body, { "stripe-signature": stripe.sign(body) }));
  }
  await until(async () => (await stack.sql("select 1 from billing_customers where paid_tier_id = 2")).length, "a plan");
  await ok(payer.api.patch("/usage/on-demand", { enabled: true, limit_usd: null }));
  const [agent] = await stack.sql(
    `insert into agents (owner_id, name, role, instructions, agent_type, model_id, tools)
     values ($1, 'Helper', 'helper', 'Be brief.', 'general', $2, '{}') returning id`,
    [payer.id, (await addModel(model, {}, stack)).id],
  );
  return { payer, customer: customer as string, agentId: agent.id as number, model };
}

/** What exists before the first fault, and the record of what the service has acknowledged since. */
export async function populate(rig: Rig) {
  const tester = await newTenant({ stack: rig.stack });
  const receiver = await newReceiver();
  await ok(tester.api.post("/webhooks", { url: receiver.url, events: EVENTS }));
  const site = await smallSite(({ pathname, searchParams }) => {
    if (pathname === "/search") return `<p>Nothing for ${searchParams.get("q")}</p>`;
    return pathname === "/" ? '<a href="/search?q=tea">Tea</a>' : undefined;
  });
  const findings = `/pentests/${(await newPentest(tester)).id}/vulnerabilities`;
  const spare = await ok(tester.api.post(findings, { vulnerability: "Spare", description: "Spare", severity: "low" }));
  /** Each write carries a mark of its own, by which it is found again. */
  const acknowledged = {
    pentests: [] as string[],
    launches: [] as string[],
    findings: [] as string[],
    triages: [] as string[],
    comments: [] as string[],
    uploads: [] as string[],
    turns: [] as string[],
  };
  /** Answers that neither a success nor an outage explains. */
  const surprises: string[] = [];
  const desk = { tester, receiver, site, findings, spare: `${findings}/${spare.id}` };
  return { rig, caller: new Caller(rig), ...desk, ...(await newPayer(rig)), acknowledged, surprises };
}
