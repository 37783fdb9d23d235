import { describe, expect, test } from "vitest";
import { ok, until } from "../support/client.ts";
import { connect } from "../support/connectors.ts";
import { release, waitingWork } from "../support/receiver.ts";
import { newSlack } from "../support/slack-server.ts";
import { eventsOf, newPentest, newTenant } from "../support/tenant.ts";
import { plant } from "../support/triage.ts";

async function setUp(provider: string, fields: object = {}) {
  const tenant = await newTenant();
  const [pentest, tracker] = await Promise.all([newPentest(tenant), connect(tenant, provider, fields)]);
  const id = await plant(pentest.id, { description: "Ask @admin <img src=x>" });
  const finding = `/pentests/${pentest.id}/vulnerabilities/${id}`;
  return {
    ...{ tenant, pentest, tracker, id, finding },
    sync: () => ok(tenant.api.post(`${tracker.path}/sync`)),
    status: async () => (await ok(tenant.api.get(finding))).status,
    remarks: async () => (await eventsOf(tenant, pentest.id)).flatMap(({ data }) => data.comment ?? []),
  };
}

describe.each(["jira", "github"])("a %s connector", (provider) => {
  test("files one ticket for each finding that passes its filter, however often it is synced", async () => {
    const { tenant, pentest, tracker, id, sync } = await setUp(provider);
    const left = [
      { severity: "low" },
      { validation_status: "failed" },
      { validation_status: "unvalidated" },
      { ephemeral: true },
      { status: "resolved" },
    ];
    for (const columns of left) await plant(pentest.id, columns);
    if ("offScreen" in tracker.fake) tracker.fake.offScreen.push("duedate");
    await Promise.all([sync(), sync(), sync()]);
    await tracker.idle();
    expect(tracker.fake.issues).toHaveLength(1);
    expect(await tenant.api.all(`${tracker.path}/links`)).toMatchObject([
      { vulnerability_id: id, state: "open", last_error: null },
    ]);
    if (provider === "github") expect(tracker.body()).not.toMatch(/@admin|<img/);
    expect((await ok(tenant.api.post(`${tracker.path}/test`))).ok).toBe(true);
  });

  const faults = provider === "jira" ? [429, 500, "drop"] : [429, 403, 500, "drop", "hang"];
  test.each(faults)("makes exactly one ticket after a %s", async (fault) => {
    const { tenant, tracker, sync } = await setUp(provider);
    tracker.fake.failNext(fault as number, /^POST \/issues?$/);
    await sync();
    if (fault === 500) {
      await until(
        async () =>
          (
            await tracker.rows(
              "select from integration_links where integration_id = $1 and last_error like '%500%' and claimed_until is null",
            )
          ).length,
      );
      await tracker.rows(
        "update integration_links set attempted_at = now() - interval '1 hour' where integration_id = $1",
      );
      await release(tenant.stack, await waitingWork(tenant.stack, "lane = $1", [`integration-${tracker.made.id}`]));
    }
    await tracker.ticket();
    await tracker.idle();
    expect(tracker.fake.issues).toHaveLength(1);
    expect((await ok(tenant.api.get(tracker.path))).last_error).toBeNull();
  });

  test("drops forged, repeated and stale calls, and a declined ticket only leaves a comment", async () => {
    const { tracker, sync, status, remarks } = await setUp(provider);
    await sync();
    const [ticket, at] = [await tracker.ticket(), Date.now()];
    await tracker.idle();
    tracker.fake.close(ticket, tracker.declined);
    expect((await tracker.notify(ticket, at, "another secret")).status).toBe(401);
    const outcomes = [];
    for (const time of [at, at, at - 5000]) outcomes.push((await tracker.notify(ticket, time)).data.outcome);
    expect([...outcomes, (await tracker.notify("999")).data.outcome]).toEqual([
      "accepted",
      "repeat",
      "stale",
      "ignored",
    ]);
    await tracker.idle();
    expect([await status(), tracker.closed()]).toEqual(["open", true]);
    expect(await remarks()).toEqual([expect.stringContaining("stays open")]);

    tracker.fake.close(ticket);
    await tracker.notify(ticket);
    await tracker.idle();
    expect(await status()).toBe("resolved");
    tracker.fake.reopen(ticket);
    await tracker.notify(ticket);
    await tracker.idle();
    expect([await status(), tracker.comments()]).toEqual(["open", []]);
  });

  test("follows a custom resolution map", async () => {
    const resolution_map = { "won't do": "accepted_risk", not_planned: "accepted_risk" };
    const { tenant, tracker, sync, status } = await setUp(provider);
    await ok(tenant.api.put(tracker.path, { config: { resolution_map } }));
    await sync();
    const ticket = await tracker.ticket();
    await tracker.idle();
    tracker.fake.close(ticket, tracker.declined);
    await tracker.notify(ticket);
    await tracker.idle();
    expect([await status(), tracker.closed()]).toEqual(["accepted_risk", true]);
  });

  test("rests after a downgrade, and closes a dismissed finding's ticket once the tier is back", async () => {
    const { tenant, tracker, finding, sync, status } = await setUp(provider);
    const setTier = (tier: number) =>
      tenant.stack.sql("update owners set tier_id = $2 where id = $1", [tenant.id, tier]);
    await sync();
    await tracker.ticket();
    await tracker.idle();
    await setTier(1);
    await ok(tenant.api.post(`${finding}/false-positive`, { reason: "A test page" }));
    await tracker.idle();
    expect(tracker.closed()).toBe(false);
    await setTier(3);
    await sync();
    await tracker.idle();
    expect([await status(), tracker.closed()]).toEqual(["false_positive", true]);
  });

  test("carries comments both ways and closes the ticket, once each though an answer is lost", async () => {
    const { tenant, tracker, finding, sync, remarks } = await setUp(provider, { events: ["vulnerability.commented"] });
    await sync();
    const ticket = await tracker.ticket();
    await tracker.idle();
    tracker.fake.reply(ticket, "On it");
    tracker.fake.failNext("drop", /^POST .*comment/);
    await ok(tenant.api.post(`${finding}/comments`, { comment: "Please hurry" }));
    await tracker.idle();
    await ok(tenant.api.post(`${finding}/resolve`, { resolution_type: "without_evidence" }));
    await tracker.idle();
    expect(tracker.closed()).toBe(true);
    expect(tracker.comments()).toEqual([expect.stringContaining("On it"), expect.stringContaining("Please hurry")]);
    expect(await remarks()).toEqual(["Please hurry", expect.stringContaining("On it")]);
  });
});

test("no second Jira issue is made while the search lags behind the first", async () => {
  const { tracker, sync } = await setUp("jira");
  Object.assign(tracker.fake, { searchLags: true }).failNext("drop", /^POST \/issue$/);
  await sync();
  await until(() => tracker.fake.log.some((line) => line.includes("/search")));
  Object.assign(tracker.fake, { searchLags: false });
  await sync();
  await tracker.ticket();
  expect(tracker.fake.issues).toHaveLength(1);
});

test("settings are checked, and credentials are neither shown nor sent to a new address", async () => {
  const { tenant, tracker, sync } = await setUp("github");
  const refusal = async (answer: Promise<any>) => Object.keys((await answer).body.error.details.fields);
  const input = {
    provider: "jira",
    name: "Jira",
    base_url: tracker.fake.url,
    credentials: { email: "a@example.test" },
  };
  expect(await refusal(tenant.api.post("/integrations", input))).toEqual(["credentials.api_token", "config.project"]);
  expect((await (await newTenant({ tier: 1 })).api.post("/integrations", input)).code).toBe("tier_required");
  expect(await refusal(tenant.api.put(tracker.path, { base_url: `${tracker.fake.url}/other` }))).toEqual([
    "credentials.token",
  ]);
  const seen =
    (await tenant.api.get("/integrations")).text +
    JSON.stringify(await tracker.rows("select * from integrations where id = $1"));
  expect(seen).not.toMatch(new RegExp(`github-token|${tracker.made.webhook_secret}`));

  await sync();
  const ticket = await tracker.ticket();
  expect(await refusal(tenant.api.put(tracker.path, { config: { repository: "acme/other" } }))).toEqual([
    "config.repository",
  ]);
  const changed = await ok(tenant.api.put(tracker.path, { credentials: { token: "wrong" }, rotate_secret: true }));
  expect(await ok(tenant.api.post(`${tracker.path}/test`))).toEqual({
    ok: false,
    message: expect.stringContaining("401"),
  });
  expect((await tracker.notify(ticket)).status).toBe(401);
  expect((await tracker.notify(ticket, Date.now(), changed.webhook_secret)).status).toBe(200);
});

test("Slack gets a finding's news as plain text, also after a 429", async () => {
  const [tenant, slack] = await Promise.all([newTenant(), newSlack()]);
  const input = {
    provider: "slack",
    name: "Chat",
    credentials: { webhook_url: slack.url },
    events: ["vulnerability.commented"],
  };
  const made = await ok(tenant.api.post("/integrations", input));
  expect(JSON.stringify(made)).not.toContain("secret-part");
  const pentest = await newPentest(tenant);
  slack.faults.push(429);
  for (const columns of [{ severity: "low" }, { title: "<!channel> & co" }]) {
    const id = await plant(pentest.id, columns);
    await ok(tenant.api.post(`/pentests/${pentest.id}/vulnerabilities/${id}/comments`, { comment: "Look" }));
  }
  await until(() => slack.messages.length);
  slack.faults.push(410);
  expect((await ok(tenant.api.post(`/integrations/${made.id}/test`))).message).toContain("channel_is_archived");
  expect(slack.messages.map(({ text }) => text)).toEqual([
    "[high] &lt;!channel&gt; &amp; co\nComment: Look\nPentest: Shop",
  ]);
});
