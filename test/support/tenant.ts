import { randomAlphanumeric, randomHex, sha256 } from "../../src/core/crypto.ts";
import { Client, control, ok, until } from "./client.ts";
import { sharedStack, type TestStack } from "./stack.ts";

export interface Tenant {
  stack: TestStack;
  id: number;
  email: string;
  username: string;
  key: string;
  api: Client;
  stream: Client;
}

interface TenantOptions {
  stack?: TestStack;
  tier?: number;
  verified?: boolean;
  privateTargets?: boolean;
  operator?: boolean;
}

/** The same user with a new token. With no permissions given, it may do all that the user may. */
export async function withToken(user: Omit<Tenant, "key" | "api" | "stream">, permissions?: string[]): Promise<Tenant> {
  const secret = randomAlphanumeric(40);
  await user.stack.sql("insert into api_tokens (user_id, name, secret_hash, permissions) values ($1, 'test', $2, $3)", [
    user.id,
    sha256(secret),
    permissions ?? null,
  ]);
  const headers = { "x-api-key": `rk_${secret}` };
  const { base_url, stream_url } = user.stack;
  return { ...user, key: `rk_${secret}`, api: new Client(base_url, headers), stream: new Client(stream_url, headers) };
}

/** A new user, by default verified, on Enterprise and allowed private targets. It has no password, which is slow to hash. */
export async function newTenant(options: TenantOptions = {}): Promise<Tenant> {
  const { stack = sharedStack(), tier = 5, verified = true, privateTargets = true, operator = false } = options;
  const username = `user-${randomHex(6)}`;
  const email = `${username}@example.test`;
  const [{ id }] = await stack.sql(
    `with owner as (insert into owners (kind, tier_id, private_targets) values ('user', $1, $2) returning id)
     insert into users (id, email, username, password_hash, email_verified_at, operator)
     select id, $3, $4, '', case when $5 then now() end, $6 from owner returning id`,
    [tier, privateTargets, email, username, verified, operator],
  );
  return withToken({ stack, id, email, username });
}

/** Creating a pentest sends nothing to its asset, so by default that is a name which cannot exist. */
export function newPentest(tenant: Tenant, url = "https://shop.invalid", fields: object = {}): Promise<any> {
  const assets = [{ asset_type: "url", asset_value: url, is_primary: true }];
  return ok(tenant.api.post("/pentests", { name: "Shop", type: "web", mode: "automatic", assets, ...fields }));
}

/** A pentest of a loopback server, with active Rules of Engagement. */
export async function authorisedPentest(tenant: Tenant, url: string, roe: object = {}, fields: object = {}) {
  const pentest = await newPentest(tenant, url, fields);
  const terms = { allowed_domains: [new URL(url).hostname], authorization_ref: "AUTH-1", max_rps: 500, activate: true };
  await ok(tenant.api.post(`/pentests/${pentest.id}/roe`, { ...terms, ...roe }));
  return pentest;
}

/** The events published about a pentest, in order. */
export function eventsOf(tenant: Tenant, pentestId: number): Promise<{ type: string; data: any }[]> {
  return tenant.stack.sql("select type, data from events where pentest_id = $1 order by position", [pentestId]);
}

/** A team on Business by default, owned by `owner`. Gives its id. */
export async function newTeam(owner: Tenant, tier: number | null = 4): Promise<number> {
  const [{ id }] = await owner.stack.sql(
    `with owner as (insert into owners (kind, tier_id, private_targets) values ('team', $1, true) returning id),
       team as (insert into teams (id, name) select id, 'Team ' || id from owner returning id)
     insert into members (team_id, user_id, role_id) select id, $2, 1 from team returning team_id as id`,
    [tier, owner.id],
  );
  return id;
}

/** A new user who is in a team, with a built-in role. */
export async function newMember(teamId: number, role = "member", options: TenantOptions = {}): Promise<Tenant> {
  const tenant = await newTenant(options);
  const statement = "insert into members (team_id, user_id, role_id) select $1, $2, id from roles where built_in = $3";
  await tenant.stack.sql(statement, [teamId, tenant.id, role]);
  return tenant;
}

/** The mails that an address has had, once there are at least `count`. */
export function mailTo(email: string, count = 1, stack: TestStack = sharedStack()): Promise<any[]> {
  return until(async () => {
    const mails = (await control(stack).get("/mail")).body.filter((mail: any) => mail.to === email);
    return mails.length >= count && mails;
  }, `mail to ${email}`);
}
