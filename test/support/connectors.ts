import { createHmac } from "node:crypto";
import { Client, ok, until } from "./client.ts";
import { newGitHub } from "./github-server.ts";
import { newJira } from "./jira-server.ts";
import type { Tenant } from "./tenant.ts";

/** Either tracker, as a test sees its first ticket. */
async function newTracker(provider: string) {
  if (provider === "jira") {
    const fake = await newJira({ tls: true });
    fake.retryAfter = 1;
    return {
      fake,
      input: { credentials: { email: fake.email, api_token: fake.apiToken }, config: { project: fake.project } },
      header: "x-hub-signature",
      declined: "Won't Do",
      call: (id: string, at: number) => ({ webhookEvent: "jira:issue_updated", timestamp: at, issue: { id } }),
      closed: () => fake.issues[0]!.fields.status.name === "Done",
      body: () => JSON.stringify(fake.issues[0]!.fields.description),
    };
  }
  const fake = await newGitHub();
  return {
    fake,
    input: { credentials: { token: fake.token }, config: { repository: fake.repository } },
    header: "x-hub-signature-256",
    declined: "not_planned",
    call: (id: string, at: number) => ({ action: "edited", issue: { number: Number(id), updated_at: new Date(at) } }),
    closed: () => fake.issues[0].state === "closed",
    body: (): string => fake.issues[0].body,
  };
}

export async function connect(tenant: Tenant, provider: string, fields: object = {}) {
  const tracker = await newTracker(provider);
  const input = { provider, name: "Tracker", base_url: tracker.fake.url, ...tracker.input, ...fields };
  const made = await ok(tenant.api.post("/integrations", input));
  const path = `/integrations/${made.id}`;
  const rows = (statement: string) => tenant.stack.sql(statement, [made.id]);
  return {
    ...tracker,
    made,
    path,
    rows,
    comments: (): string[] => tracker.fake.issues[0].comments.map((it: any) => JSON.stringify(it.body)),
    /** The tracker's id of the first ticket, once it is linked. */
    ticket: (): Promise<string> =>
      until(
        async () => (await rows("select external_id from integration_links where integration_id = $1"))[0]?.external_id,
        "the ticket",
      ),
    idle: () =>
      until(async () => {
        const work = await rows(
          `select from outbox where payload->'integrationId' = to_jsonb($1::int) or payload->'eventIds' ?|
             array(select e.id from events e join integrations i using (owner_id) where i.id = $1)`,
        );
        return work.length === 0;
      }, "the end of the connector's work"),
    /** The tracker's webhook. */
    notify(id: string, at = Date.now(), secret: string = made.webhook_secret) {
      const body = JSON.stringify(tracker.call(id, at));
      const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
      return new Client(made.inbound_url).post("", body, {
        [tracker.header]: signature,
        "content-type": "application/json",
      });
    },
  };
}
