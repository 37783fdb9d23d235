import { extractText } from "unpdf";
import { expect, test } from "vitest";
import { randomHex } from "../../src/core/crypto.ts";
import { downloaded, inBrowser, mailedLink, visit } from "../support/browser.ts";
import { Client, ok } from "../support/client.ts";
import { smallSite } from "../support/runs.ts";
import { sharedStack } from "../support/stack.ts";

const stack = sharedStack();

inBrowser("the whole journey", () => {
  test("a stranger signs up, tests a site, reads the proof of its flaw and downloads the report", async () => {
    const site = await smallSite((url) => {
      if (url.pathname === "/") return '<a href="/find?q=rope">Find</a>';
      return url.pathname === "/find" ? `<p>Nothing for ${url.searchParams.get("q")}</p>` : undefined;
    });
    const username = `new-${randomHex(6)}`;
    const email = `${username}@example.test`;
    const { page, go, button, see, audit } = await visit();
    const link = (name: string | RegExp) => page.getByRole("main").getByRole("link", { name }).first();

    await go("/");
    await link("Create an account").click();
    await see("Create your account");
    for (const [label, value] of Object.entries({
      Email: email,
      Username: username,
      Password: "a long enough phrase",
    })) {
      await page.getByLabel(label, { exact: true }).fill(value);
    }
    await button("Create account").click();
    await see(`Open the link that we sent to ${email}`);
    await go(await mailedLink(email, "/verify-email"));
    await see("Your address is verified");

    // The site is on loopback, which only an operator can open to a user.
    const operator = new Client(stack.base_url, { "x-api-key": stack.api_key });
    const [user] = await operator.all(`/admin/users?q=${username}`);
    await ok(operator.patch(`/admin/users/${user.id}`, { private_targets: true }));

    await go("/");
    await audit();
    await page.locator("main a[href$='/pentests/new']").first().click();
    await page.getByLabel("Address").fill(site.url);
    await button("Continue").click();
    await page.getByLabel("Who authorised").fill("SOW-7");
    await page.getByLabel("Requests a second").fill("300");
    await page.getByLabel("I am authorised").check();
    await button("Activate the rules").click();
    await button("Launch the test").click();

    await see("Completed");
    await link(/cross-site scripting/i).click();
    await see(/^Probe/);
    await page.getByRole("link", { name: "Reports", exact: true }).click();
    await button("Issue reports").click();
    await button("Issue and seal").click();
    const pdf = await downloaded(button(/^Download the .*PDF report/).first());
    const { text } = await extractText(new Uint8Array(pdf), { mergePages: true });
    expect(text).toMatch(/cross-site scripting/i);
    expect(text).toContain("SOW-7");
  });
});
