import { expect, test } from "vitest";
import { randomHex } from "../../src/core/crypto.ts";
import { Client, ok } from "../support/client.ts";
import { attach, launch, smallSite } from "../support/runs.ts";
import { authorisedPentest, newMember, newTeam, newTenant, type Tenant } from "../support/tenant.ts";

function using(tenant: Tenant, headers: Record<string, string>): Tenant {
  return {
    ...tenant,
    api: new Client(tenant.api.baseUrl, headers),
    stream: new Client(tenant.stream.baseUrl, headers),
  };
}

test("a revoked token, an ended login and a removed member lose their open streams, while the run goes on", async () => {
  const owner = await newTenant();
  const teamId = await newTeam(owner);
  // One request a second to a site of many pages outlasts the test.
  const links = Array.from(
    { length: 120 },
    (_, n) => `<a href="/${"abcdefghijkl"[n % 12]}${"mnopqrstuv"[n % 10]}-${"wx"[n < 60 ? 0 : 1]}">page</a>`,
  );
  const site = await smallSite(() => links.join(""));
  const pentest = await authorisedPentest(owner, site.url, { max_rps: 1 }, { team_id: teamId });

  const minted = await ok(owner.api.post("/auth/api-tokens", { name: "Watcher" }));
  const byToken = using(owner, { "x-api-key": minted.token });
  const member = await newMember(teamId, "viewer");
  const name = `user-${randomHex(6)}`;
  const account = { email: `${name}@example.test`, username: name, password: "a long enough pass phrase" };
  const anonymous = using(owner, {}).api;
  await ok(anonymous.post("/auth/register", account));
  const { user, tokens } = await ok(anonymous.post("/auth/login", account));
  await owner.stack.sql("insert into members (team_id, user_id, role_id) values ($1, $2, 4)", [teamId, user.id]);
  const byLogin = using(owner, { authorization: `Bearer ${tokens.access_token}` });

  const kept = await launch(owner, pentest.id);
  const readers = [byToken, byLogin, member];
  const watchers = await Promise.all(readers.map((reader) => attach(reader, pentest.id)));
  await Promise.all(watchers.map((watcher) => watcher.until("phase_start")));

  await ok(owner.api.delete(`/auth/api-tokens/${minted.api_token.id}`));
  await ok(byLogin.api.post("/auth/logout"));
  await ok(owner.api.delete(`/teams/${teamId}/members/${member.id}`));
  const next = await Promise.all(readers.map((reader) => reader.api.get(`/pentests/${pentest.id}`)));
  expect(next.map((answer) => answer.status)).toEqual([401, 401, 404]);

  const lasts = await Promise.all(watchers.map((watcher) => watcher.end()));
  expect(lasts.map((last) => [last.type, last.data.code])).toEqual([
    ["error", "unauthenticated"],
    ["error", "unauthenticated"],
    ["error", "not_found"],
  ]);
  await ok(owner.api.post(`/pentests/${pentest.id}/kill`));
  expect((await kept.end()).type).toBe("control_stop");
});
