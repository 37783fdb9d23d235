import { control } from "../support/client.ts";
import { formOf } from "../support/files.ts";
import { launchBody, Watcher } from "../support/runs.ts";
import type { Reply } from "./caller.ts";
import type { World } from "./world.ts";

type Story = (world: World, mark: string) => Promise<void>;
type Kind = keyof World["acknowledged"];

const START_EVERY_MS = 250;
const MAX_AT_ONCE = 16;
/** The pace follows the machine, so that a slow answer comes from a fault and not from a queue. */
const MAX_UNANSWERED = 4;

/** Notes a write that the service says it made. */
function note(world: World, kind: Kind, mark: string, reply: Reply): void {
  if (reply.status < 300 || reply.code === "idempotency_answer_lost") world.acknowledged[kind].push(mark);
  else world.surprises.push(`${reply.request}: ${reply.text}`);
}

async function create(world: World, kind: Kind, mark: string, path: string, body: unknown): Promise<any> {
  const reply = await world.caller.insist({ as: world.tester, path, body, key: mark });
  note(world, kind, mark, reply);
  return reply.data;
}

const runPentest: Story = async (world, mark) => {
  const { caller, tester: as, site } = world;
  const assets = [{ asset_type: "url", asset_value: site.url, is_primary: true }];
  const fields = { name: mark, type: "web", mode: "automatic", assets };
  const pentest = await create(world, "pentests", mark, "/pentests", fields);
  if (!pentest) return;
  // As a client does that never saw the answer.
  await caller.insist({ as, path: "/pentests", body: fields, key: mark });
  const terms = { allowed_domains: ["127.0.0.1"], authorization_ref: mark, max_rps: 50, activate: true };
  await caller.insist({ as, path: `/pentests/${pentest.id}/roe`, body: terms, key: mark });
  const reply = await caller.insist({ as, host: "stream_url", path: "/chat", body: launchBody(pentest.id) });
  await reply.stream?.body?.cancel().catch(() => {});
  // An earlier try may have started the run, and the run may be over.
  if (/completed/.test(reply.text ?? "")) world.acknowledged.launches.push(mark);
  else note(world, "launches", mark, reply);
};

const workOnFinding: Story = async (world, mark) => {
  const fields = { vulnerability: mark, description: mark, severity: "high" };
  const finding = await create(world, "findings", mark, world.findings, fields);
  if (!finding) return;
  const path = `${world.findings}/${finding.id}`;
  const triage = { as: world.tester, method: "PATCH", path: `${path}/status`, body: { status: "in_progress" } };
  await Promise.all([
    create(world, "comments", mark, `${path}/comments`, { comment: mark }),
    create(world, "uploads", mark, `${path}/evidence-files`, formOf([[`${mark}.txt`, mark]])),
    world.caller.insist(triage).then((reply) => {
      // An earlier try may have made the change.
      if (reply.code === "invalid_state") world.acknowledged.triages.push(mark);
      else note(world, "triages", mark, reply);
    }),
  ]);
};

const chat: Story = async (world, mark) => {
  const body = { agent_id: world.agentId, user_prompt: `<${mark}>` };
  const reply = await world.caller.once({ as: world.payer, host: "stream_url", path: "/chat", body });
  if (reply.status >= 400 && reply.status < 500) world.surprises.push(`A chat turn: ${reply.text}`);
  const last = reply.stream && (await new Watcher(reply.stream).end().catch(() => undefined));
  if (last?.type === "complete") world.acknowledged.turns.push(mark);
  if (last?.type === "error" && last.data.code !== "service_unavailable")
    world.surprises.push(`A chat turn: ${JSON.stringify(last)}`);
};

/** Runs the sweeps as if an hour had passed, which sends new overage to Stripe. */
export async function sweep({ rig }: World): Promise<void> {
  await rig.up;
  await rig.stack.sql("update billing_customers set swept_at = now() - interval '2 hours'");
  await control(rig.stack).post("/cron");
}

const MIX: Story[] = [
  runPentest,
  (world) => sweep(world).catch(() => {}),
  ...Array<Story>(4).fill(chat),
  ...Array<Story>(10).fill(workOnFinding),
];

/** Keeps starting stories. The function that it gives stops that, and waits for those under way. */
export function startWorkload(world: World, random: () => number): () => Promise<void> {
  const active = new Set<Promise<unknown>>();
  let started = 0;
  function start(story: Story): void {
    const told: Promise<unknown> = story(world, `mark-${++started}`)
      .catch((error) => world.surprises.push(`${error}`))
      .finally(() => active.delete(told));
    active.add(told);
  }
  for (const story of new Set(MIX)) start(story);
  const timer = setInterval(() => {
    if (active.size >= MAX_AT_ONCE || world.caller.unanswered >= MAX_UNANSWERED) return;
    start(MIX[Math.floor(random() * MIX.length)]!);
  }, START_EVERY_MS);
  return async () => {
    clearInterval(timer);
    await Promise.all(active);
  };
}
