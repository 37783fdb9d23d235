import { expect, test } from "vitest";
import { ok, until } from "../support/client.ts";
import { connect } from "../support/connectors.ts";
import { findingsOf, smallSite, testedPentest } from "../support/runs.ts";
import { eventsOf, newTenant } from "../support/tenant.ts";

test.each(["jira", "github"])(
  "closing a %s ticket starts a retest, which reopens both or verifies the fix",
  async (provider) => {
    let fixed = false;
    const site = await smallSite((url) => {
      const q = url.searchParams.get("q") ?? "";
      const shown = fixed ? q.replace(/[<>&"']/g, (sign) => `&#${sign.charCodeAt(0)};`) : q;
      if (url.pathname === "/") return '<h1>Welcome</h1><a href="/search?q=rope">Search</a>';
      if (url.pathname === "/search") return `<h1>Search results</h1><p>${shown}</p>`;
    });
    const tenant = await newTenant();
    const tracker = await connect(tenant, provider);
    const { pentest, path } = await testedPentest(tenant, site.url);
    const [{ id }] = await findingsOf(tenant, pentest.id);
    const finding = () => ok(tenant.api.get(`${path}/vulnerabilities/${id}`));
    const ticket = await tracker.ticket();
    expect(tracker.body()).toContain("Steps to reproduce");
    expect(tracker.body()).toContain(`Due: ${(await finding()).due_date}`);

    async function closeUntil(verdict: string): Promise<void> {
      tracker.fake.close(ticket);
      expect((await tracker.notify(ticket)).data).toEqual({ outcome: "accepted" });
      await until(() => tracker.comments().some((it) => it.includes(`Retest verdict: ${verdict}`)), verdict);
      await tracker.idle();
      expect(tracker.body()).toContain(`${verdict} (`);
    }

    await closeUntil("still vulnerable");
    const reopened = await finding();
    expect([reopened.status, tracker.closed()]).toEqual(["open", false]);
    expect(tracker.body()).toContain(`Due: ${reopened.due_date}`);

    fixed = true;
    await closeUntil("fixed");
    expect(await finding()).toMatchObject({ status: "resolved", last_retest: { outcome: "fixed" } });
    expect([tracker.closed(), tracker.fake.issues.length]).toEqual([true, 1]);
    const events = await eventsOf(tenant, pentest.id);
    const origin = { origin: provider, origin_integration_id: tracker.made.id };
    expect(events.filter(({ type }) => type === "vulnerability.resolved")).toMatchObject([
      { data: origin },
      { data: origin },
    ]);
    expect(events.filter(({ type }) => type === "vulnerability.commented")).toEqual([]);
  },
);
