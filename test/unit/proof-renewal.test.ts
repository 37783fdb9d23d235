import { expect, test } from "vitest";
import { DAY } from "../../src/core/time.ts";
import { lapsedProofs, renewProofs } from "../../src/modules/engagement/renewal.ts";
import { toRules } from "../../src/modules/engagement/rules.ts";
import { NewRoe } from "../../src/modules/engagement/schemas.ts";
import { FakeInternet } from "../support/fake-internet.ts";

const now = new Date("2030-06-01T12:00:00Z");
const provedHosts = ["shop.example.com", "*.example.org"];
const rules = toRules(NewRoe.parse({ authorization_ref: "A-1", allowed_domains: provedHosts }));

test.each([
  [89, ["deleted"]],
  [90, ["expired", "deleted"]],
])("with one proof %i days old and none for the other host, the lapses are %j", (days, causes) => {
  const proof = { host: "example.com", method: "dns" as const, verifiedAt: new Date(now.getTime() - days * DAY) };
  expect(lapsedProofs({ rules, provedHosts }, [proof], now).map(({ cause }) => cause)).toEqual(causes);
});

test("a proof that is still published is renewed, and the other says what to publish", async () => {
  const net = new FakeInternet();
  net.txt["_sallyport.example.com"] = ["token"];
  const lapses = lapsedProofs({ rules, provedHosts }, [], now);
  expect(await renewProofs(net, lapses, { rules, assetUrls: [], token: "token", now })).toMatchObject({
    renewed: [{ host: "shop.example.com", method: "dns", verifiedAt: now }],
    lapsed: [{ host: "*.example.org", message: expect.stringContaining("_sallyport.example.org") }],
  });
});
