import { sha256 } from "../../src/core/crypto.ts";
import { formOf } from "../support/files.ts";
import { PROMPT_MS } from "./caller.ts";
import { SERVICES } from "./rig.ts";
import { EVENTS, TURN_MICROS, type World } from "./world.ts";

interface Invariant {
  /** Each way in which it is broken now. */
  breaches(world: World): Promise<string[]>;
  /** Breaks it on purpose, to show that `breaches` would tell. */
  sabotage(world: World): Promise<unknown>;
}

/** The marks that the record holds for each kind of write, once for each copy. */
const STORED: Record<keyof World["acknowledged"], string> = {
  pentests: "select name as mark from pentests",
  launches: "select name as mark from runs join pentests on pentests.id = pentest_id",
  findings: "select title as mark from findings",
  triages: `select title as mark from findings join events on (data->>'vulnerability_id')::int = findings.id
    where status = 'in_progress' and type = 'vulnerability.status_changed'`,
  comments: "select comment as mark from finding_feed where type = 'comment'",
  uploads: "select replace(file_name, '.txt', '') as mark from evidence_files",
  turns: `select btrim(prompt, '<>') as mark from operations where answer <> '' and cost_micros > 0`,
};

async function copies({ rig, acknowledged }: World, wrong: (count: number) => boolean): Promise<string[]> {
  const found: string[] = [];
  for (const [kind, marks] of Object.entries(acknowledged)) {
    const rows = await rig.stack.sql(STORED[kind as keyof typeof STORED]);
    for (const mark of marks) {
      const count = rows.filter((row) => row.mark === mark).length;
      if (wrong(count)) found.push(`${kind}: ${count} of ${mark}`);
    }
  }
  return found;
}

async function wrongCharges({ rig, model, payer, customer }: World): Promise<string[]> {
  const turns = await rig.stack.sql("select * from operations where owner_id = $1", [payer.id]);
  const found = turns
    .filter(({ prompt, cost_micros }) => {
      const asked = model.requests.some(({ raw }) => raw.includes(prompt));
      return Number(cost_micros) > (asked ? TURN_MICROS : 0);
    })
    .map(({ prompt, cost_micros }) => `${prompt} cost ${cost_micros}`);
  const owed = Math.floor(turns.reduce((sum, turn) => sum + Number(turn.on_demand_micros), 0) / 10_000);
  const billed = rig.stripe.all("invoiceitems", customer).reduce((sum, item) => sum + item.amount, 0);
  return billed === owed ? found : [...found, `Stripe has ${billed} cents for ${owed} owed`];
}

export const INVARIANTS: Record<string, Invariant> = {
  "Every acknowledged write is there": {
    breaches: (world) => copies(world, (count) => count === 0),
    sabotage: ({ rig, acknowledged }) =>
      rig.stack.sql("delete from finding_feed where comment = $1", [acknowledged.comments[0]]),
  },
  "No retried write is doubled": {
    breaches: (world) => copies(world, (count) => count > 1),
    sabotage: ({ caller, tester: as, spare, acknowledged }) =>
      caller.once({ as, path: `${spare}/comments`, body: { comment: acknowledged.comments[1] } }),
  },
  "Every event was delivered": {
    async breaches({ rig, receiver, tester }) {
      const arrived = new Set(receiver.calls.map(({ envelope }) => envelope.id));
      const events = await rig.stack.sql("select * from events where type = any($1) and owner_id = $2", [
        EVENTS,
        tester.id,
      ]);
      return events.filter(({ id }) => !arrived.has(id)).map(({ id, type }) => `${type} ${id}`);
    },
    sabotage: ({ rig, tester }) =>
      rig.stack.sql("insert into events (id, type, owner_id, data) values ('unsent', $1, $2, '{}')", [
        EVENTS[0],
        tester.id,
      ]),
  },
  "Every run completed": {
    async breaches({ rig }) {
      const runs = await rig.stack.sql(
        `select runs.id, runs.status from runs join pentests on pentests.id = pentest_id
         where runs.finished_at is null or runs.status <> 'completed' or pentests.status <> 'completed'`,
      );
      return runs.map(({ id, status }) => `run ${id} is ${status}`);
    },
    sabotage: ({ rig }) =>
      rig.stack.sql("update runs set status = 'running', finished_at = null where id = (select min(id) from runs)"),
  },
  "Every evidence row has its file": {
    async breaches({ rig }) {
      const found: string[] = [];
      for (const row of await rig.stack.sql("select * from evidence_files")) {
        const bytes = await new Response(await rig.files.get(row.storage_key)).arrayBuffer();
        if (sha256(new Uint8Array(bytes)) !== row.sha256) found.push(row.file_name);
      }
      return found;
    },
    sabotage: async ({ rig }) => rig.files.remove((await rig.stack.sql("select * from evidence_files"))[0].storage_key),
  },
  "No charge is doubled or lost": {
    breaches: wrongCharges,
    sabotage: ({ rig: { stripe }, customer }) =>
      fetch(`${stripe.settings.STRIPE_BASE_URL}/v1/invoiceitems`, {
        method: "POST",
        headers: { authorization: `Bearer ${stripe.settings.STRIPE_SECRET_KEY}` },
        body: new URLSearchParams({ customer, amount: stripe.all("invoiceitems", customer)[0].amount }),
      }),
  },
  "Every failure was a prompt 503 that named its service": {
    async breaches({ caller, surprises }) {
      const unclear = caller.replies.filter(({ status, service, msInFault }) => {
        const named = status === 503 && SERVICES.some((known) => known === service);
        return msInFault > PROMPT_MS || status === 0 || (status >= 500 && !named);
      });
      return [
        ...surprises,
        ...unclear.map(({ request, status, ms, text }) => `${request}: ${status} in ${ms} ms ${text}`),
      ];
    },
    async sabotage({ rig, caller, tester: as, spare }) {
      await rig.stack.sql("alter table evidence_files add constraint fails check (false) not valid");
      await caller.once({ as, path: `${spare}/evidence-files`, body: formOf([["a.txt", "a"]]) });
    },
  },
};
