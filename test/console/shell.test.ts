import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { projectPath } from "../../src/local/paths.ts";
import { inBrowser, PHONE, visit } from "../support/browser.ts";
import { Client } from "../support/client.ts";
import { sharedStack } from "../support/stack.ts";
import { newTenant } from "../support/tenant.ts";

const stack = sharedStack();
const root = new Client(new URL(stack.console_url).origin);

test("every address of the console is one page, which may load only our own scripts and styles", async () => {
  for (const path of ["/", "/console", "/console/pentests/7/reports?x=1", "/docs"]) {
    const { status, headers } = await root.get(path);
    expect([status, headers.get("content-type")]).toEqual([200, expect.stringContaining("text/html")]);
    expect(headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';/);
    expect(headers.get("content-security-policy")).not.toMatch(/unsafe|\*/);
  }
  expect((await root.get("/assets/missing.js")).status).toBe(404);
  expect((await root.get("/console.html")).status).toBe(404);
});

inBrowser("the console's frame", () => {
  test("the first load is under 250 KB of gzipped script", async () => {
    const { page, go } = await visit(await newTenant());
    const scripts: string[] = [];
    page.on(
      "request",
      (request) => request.resourceType() === "script" && scripts.push(new URL(request.url()).pathname),
    );
    await go("/");
    const bytes = scripts.reduce(
      (sum, path) => sum + gzipSync(readFileSync(projectPath("dist/public", path))).length,
      0,
    );
    expect(bytes).toBeGreaterThan(50_000);
    expect(bytes).toBeLessThan(250_000);
  });

  test("a token is made on a phone, works, and stops working when it is revoked", async () => {
    const { page, go, button, dialog, audit, see } = await visit(await newTenant());
    await page.setViewportSize(PHONE);
    await go("/nowhere");
    await button("Menu").click();
    await page.getByRole("link", { name: "API tokens" }).click();
    await button("New token").click();
    await dialog.getByLabel("Name").fill("<b>CI</b>");
    await audit();
    await button("Create token").click();
    const pipeline = new Client(stack.base_url, { "x-api-key": await dialog.locator("pre").innerText() });
    expect((await pipeline.get("/pentests")).status).toBe(200);
    expect((await pipeline.get("/webhooks")).status).toBe(403);

    await button("Close").click();
    await see("<b>CI</b>");
    await audit();
    await button("Revoke <b>CI</b>").click();
    await button("Revoke", dialog).click();
    await dialog.waitFor({ state: "detached" });
    expect((await pipeline.get("/pentests")).status).toBe(401);
  });

  test("two tabs renew one login without ending it, and a login that is ended leads to the sign-in page", async () => {
    const tenant = await newTenant();
    const { page, go, allow } = await visit(tenant);
    await go("/tokens");
    const saved = () => page.evaluate(() => JSON.parse(localStorage.getItem("sallyport.login")!));
    const before = await saved();
    await page.evaluate(
      (login) => localStorage.setItem("sallyport.login", JSON.stringify({ ...login, renewAt: 0 })),
      before,
    );
    const other = await page.context().newPage();
    await Promise.all([other.goto(page.url()), page.reload()]);
    for (const tab of [page, other]) await tab.getByRole("heading", { name: "API tokens" }).waitFor();
    const after = await saved();
    expect(after.refresh).not.toBe(before.refresh);

    allow(401);
    await new Client(stack.base_url).post("/auth/logout", { refresh_token: after.refresh });
    await page.reload();
    for (const tab of [page, other]) await tab.waitForURL("**/sign-in?next=%2Ftokens");
  });
});
