import { readFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { sha256 } from "../../src/core/crypto.ts";
import { inBrowser, PHONE, visit } from "../support/browser.ts";
import { ok, until } from "../support/client.ts";
import { launch, smallSite, testedPentest } from "../support/runs.ts";
import { authorisedPentest, newTenant } from "../support/tenant.ts";

const MARKUP = "<img src=x>";
const PAGES = Array.from("abcdefghijklmnopqrstuvwxyz", (letter) => `/page-${letter}`);
const echo = (url: URL) => (url.pathname === "/" ? `<a href="/?q=a">${url.searchParams.get("q")}</a>` : undefined);
const manyPages = (url: URL) =>
  url.pathname === "/"
    ? PAGES.map((path) => `<a href="${path}">Page</a>`).join("")
    : PAGES.includes(url.pathname)
      ? "<p>Text</p>"
      : undefined;
const tab = (page: Page, name: string) =>
  page.getByRole("navigation", { name: "Pentest", exact: true }).getByRole("link", { name });

async function prepared(page: Parameters<typeof smallSite>[0], roe: object = {}, fields: object = {}) {
  const [tenant, site] = await Promise.all([newTenant(), smallSite(page)]);
  const { id } = await authorisedPentest(tenant, site.url, roe, { name: MARKUP, ...fields });
  const path = `/pentests/${id}`;
  return { tenant, site, id, path, read: () => ok(tenant.api.get(path)), ...(await visit(tenant)) };
}

inBrowser("a run in the console", () => {
  test("it is watched across a reload, approved and seen to its end; its coverage, ledger and audit agree", async () => {
    let silent = false;
    const answer = (url: URL) => (silent ? new Promise<never>(() => {}) : echo(url));
    const { tenant, site, id, path, page, go, see, button, audit } = await prepared(answer, {
      requires_approval_for: ["exploit"],
    });
    await (await launch(tenant, id)).until(({ event }) => event?.kind === "approval_requested");
    await go(`${path}/ledger`);
    await page.getByRole("link", { name: "1 approval waiting" }).click();
    await see("Reconnaissance is done");
    await page.reload();
    await see("Reconnaissance is done");
    await see("All active probes to this origin");
    await audit();
    expect(site.requests.filter(({ url }) => /q=.{2}/.test(url))).toEqual([]);

    await button("Approve").click();
    await see("The test is finished");
    await see("No gaps in coverage");
    const [finding] = await tenant.api.all(`${path}/vulnerabilities`);
    await see(`1 ${finding.severity}`);
    expect(await page.getByRole("link", { name: finding.vulnerability }).getAttribute("href")).toBe(
      `/console${path}/vulnerabilities/${finding.id}`,
    );
    await page
      .getByRole("region", { name: "Progress" })
      .getByText(String(site.requests.length), { exact: true })
      .waitFor();
    expect(await page.getByText("Reconnaissance is done").count()).toBe(1);
    await button("Kill").waitFor({ state: "detached" });

    await tab(page, "Coverage").click();
    await see("Endpoints probed");
    await audit();
    await page.getByRole("link", { name: "Reflected XSS" }).click();
    const probes = (await tenant.api.all(`${path}/traffic`)).filter(({ technique }) => technique === "reflected-xss");
    const rows = page.getByRole("table", { name: "Requests", exact: true }).locator("tbody tr");
    await see(probes.at(-1).url, rows.first());
    expect(await rows.count()).toBe(probes.length);
    await audit();
    await page.getByLabel("Decision").selectOption("blocked");
    await see("No request matches");
    expect(new URL(page.url()).search).toBe("?technique=reflected-xss&decision=blocked");

    const file = await until(async () => (await tenant.api.all(`${path}/evidence`))[0]);
    await tab(page, "Audit").click();
    await button("Verify the chain").click();
    await see("The chain is intact");
    await audit();
    const saved = async (name: string) => {
      const [download] = await Promise.all([page.waitForEvent("download"), button(name).click()]);
      return readFileSync(await download.path(), "utf8");
    };
    expect(sha256(await saved(`Download ${file.file_name}`))).toBe(file.sha256);
    expect(JSON.parse(await saved("Download manifest")).manifest.ledgers).toMatchObject([{ sha256: file.sha256 }]);

    // The site gives no answer from here on, so that the retest stays live.
    silent = true;
    await ok(tenant.api.post(`${path}/vulnerabilities/${finding.id}/retest`));
    await tab(page, "Run").click();
    await button("Kill").waitFor();
    await button("Cancel retest").click();
    await button("Kill").waitFor({ state: "detached" });
    expect(await tenant.api.all(`${path}/retests`)).toMatchObject([{ status: "cancelled" }]);
  });

  test("it is found from another page, reconnects, pauses, resumes, and is killed from the foot of a phone's page", async () => {
    const { tenant, site, id, read, page, go, see, button, dialog } = await prepared(manyPages, { max_rps: 1 });
    const watcher = await launch(tenant, id);
    await watcher.until("phase_start");
    await page.route("**/stream?*", (route) =>
      route.fulfill({ contentType: "text/event-stream", headers: { "access-control-allow-origin": "*" }, body: "" }),
    );
    await go("/tokens");
    await page.getByRole("link", { name: `Running: ${MARKUP}` }).click();
    await button("Pause").click();
    await button("Resume").waitFor();
    expect((await read()).status).toBe("paused");
    await see("Reconnecting");
    await page.unrouteAll();
    await see("Paused the run");
    expect(await page.getByText("Reconnecting").count()).toBe(0);
    const before = site.requests.length;
    await button("Resume").click();
    await until(() => site.requests.length > before);

    for (const [name, { width }] of [
      ["Run", { width: 1360 }],
      ["Ledger", PHONE],
    ] as const) {
      await page.setViewportSize({ width, height: 420 });
      await tab(page, name).click();
      await page.getByRole("table").first().waitFor();
      await page.waitForFunction("scrollTo(0, 1e6), scrollY > 200");
      const box = (await button("Kill").boundingBox())!;
      expect(await page.evaluate(`document.elementFromPoint(${box.x + 4}, ${box.y + 4})?.textContent`)).toBe("Kill");
    }
    await button("Kill").click();
    await dialog.getByLabel("Reason").fill(MARKUP);
    await button("Kill now").click();
    await see("No new request will leave");
    const killedAt = Date.now();
    expect(await watcher.end()).toMatchObject({ type: "control_stop", data: { reason: "kill_requested" } });
    await tab(page, "Run").click();
    await see(`Reason given: ${MARKUP}`);
    expect(site.requests.filter(({ at }) => at > killedAt)).toEqual([]);
  });

  test("a guided pentest goes phase by phase", async () => {
    const { tenant, id, path, read, page, go, see, button } = await prepared(undefined, {}, { mode: "guided" });
    await go(path);
    expect(await page.getByRole("link", { name: "Set up and launch" }).getAttribute("href")).toBe(
      `/console${path}/setup`,
    );
    await page.getByLabel("Instructions").fill("Mind the basket");
    for (const phase of [1, 2]) {
      await button(`Run phase ${phase}`).click();
      await button(`Close phase ${phase}`).click();
      await button(`Run phase ${phase + 1}`).waitFor();
      expect(await read()).toMatchObject({ status: "phase_completed", current_phase: phase });
    }
    await button("Finish here").click();
    await button("Finish").click();
    await see("The test has not run to its end");
    await see("Not run");
    expect((await read()).status).toBe("completed");
    const [first] = await tenant.stack.sql("select prompt from runs where pentest_id = $1 order by id", [id]);
    expect(first.prompt).toBe("Mind the basket");
  });

  test("a run that its window stopped is resumed under new rules, and goes on without what is denied", async () => {
    const { tenant, site, id, path, read, go, see, button, dialog } = await prepared(echo);
    const rules = { allowed_domains: ["127.0.0.1"], authorization_ref: "AUTH-2", max_rps: 500, activate: true };
    await ok(tenant.api.post(`${path}/roe`, { ...rules, starts_at: new Date(Date.now() + 3_600_000).toISOString() }));
    await (await launch(tenant, id)).end();
    await go(path);
    await see("the testing window closed");
    await ok(tenant.api.post(`${path}/roe`, { ...rules, requires_approval_for: ["exploit"] }));
    await button("Resume").click();
    await button("Deny").click();
    await button("Deny", dialog).click();
    await see("The test is finished");
    await see("Some requests were turned away");
    expect(site.requests.filter(({ url }) => /q=.{2}/.test(url))).toEqual([]);
    await see("Analysis is done");
    expect((await read()).status).toBe("completed");
  });
});

test("runs are listed to their owner alone, and the ledger is filtered, reversed and counted by host", async () => {
  const [tenant, stranger, site] = await Promise.all([newTenant(), newTenant(), smallSite()]);
  const { pentest, path } = await testedPentest(tenant, site.url);
  const sent = site.requests.length;
  const own = `/runs?pentest_id=${pentest.id}`;
  expect(await tenant.api.all(own)).toMatchObject([{ status: "completed", requests_sent: sent, pending_approvals: 0 }]);
  expect([await tenant.api.all("/runs?live=true"), await stranger.api.all(own)]).toEqual([[], []]);
  expect(await tenant.api.all(`${path}/traffic/hosts`)).toEqual([{ host: "127.0.0.1", sent, blocked: 0, unknown: 0 }]);
  const entries = await tenant.api.all(`${path}/traffic`);
  expect(await tenant.api.all(`${path}/traffic?order=newest&host=127.0.0.1`)).toEqual(entries.toReversed());
  expect((await ok(tenant.api.get(`${path}/traffic?host=other.invalid`))).pagination.total).toBe(0);
});
