import { readFile } from "node:fs/promises";
import { expect, onTestFinished, test } from "vitest";
import { inBrowser, visit } from "../support/browser.ts";
import { ok } from "../support/client.ts";
import { startJira } from "../support/jira-server.ts";
import { spawnStack } from "../support/stack.ts";
import { newTenant } from "../support/tenant.ts";

const SVG = '<svg xmlns="http://www.w3.org/2000/svg"></svg>';

inBrowser("support tickets", () => {
  test("an installation with no support desk says so", async () => {
    const { go, see, button } = await visit(await newTenant());
    await go("/tickets");
    await see("Support is not set up here");
    expect(await button("New ticket").count()).toBe(0);
  });

  test("a ticket is opened, gets a comment, a file and a reply, and is closed", async () => {
    const jira = await startJira();
    const stack = await spawnStack({ env: jira.env() });
    onTestFinished(async () => void (await Promise.all([stack.stop(), jira.stop()])));
    const tenant = await newTenant({ stack });
    const { page, go, see, button, dialog, audit } = await visit(tenant);
    await go("/tickets");
    await button("New ticket").click();
    await dialog.getByLabel("Summary").fill("<img src=x> is stuck");
    await button("Open ticket").click();
    await page.getByLabel("Add a comment").fill("<b>Since</b> Monday");
    await button("Send").click();
    await see("<b>Since</b> Monday", page.getByRole("article"));
    await button("Attach a file").click();
    await dialog
      .getByLabel("File")
      .setInputFiles({ name: "a.svg", mimeType: "image/svg+xml", buffer: Buffer.from(SVG) });
    await button("Attach", dialog).click();
    const [download] = await Promise.all([page.waitForEvent("download"), button("Download a.svg").click()]);
    expect([download.suggestedFilename(), await readFile(await download.path(), "utf8")]).toEqual(["a.svg", SVG]);

    const [{ id, tracker_issue_key: key }] = await tenant.api.all("/tickets");
    expect(await ok(tenant.api.get(`/tickets/${id}`))).toMatchObject({
      summary: "<img src=x> is stuck",
      comments: [{ author: "You", body: "<b>Since</b> Monday" }],
    });
    jira.start(key);
    jira.reply(key, "We are looking");
    await button("Check for updates").click();
    await see("We are looking");
    await see("In progress");
    await audit();

    await button("Close ticket").click();
    await button("Close and remove").click();
    await see("No tickets yet");
    expect(jira.issue(key).fields.status.name).toBe("Done");
  });
});
