import { and, eq, gt, isNull, or } from "drizzle-orm";
import type { Caller } from "../../core/caller.ts";
import type { Services } from "../../core/context.ts";
import { ApiError } from "../../core/errors.ts";
import { PERMISSIONS } from "../../core/permissions.ts";
import { apiTokens, users } from "../../db/schema/accounts.ts";
import { owners, tiers } from "../../db/schema/owners.ts";
import { tierInForce } from "../owners/index.ts";
import { apiKeyHash } from "./api-key.ts";

function unauthenticated(): ApiError {
  const message = "No valid credential. Use Authorization: Bearer with a JWT, or X-API-Key with an API token.";
  return new ApiError("unauthenticated", message, {}, { "WWW-Authenticate": "Bearer" });
}

export async function authenticate({ db, settings }: Services, headers: Headers): Promise<Caller> {
  const secretHash = apiKeyHash(headers.get("x-api-key") ?? "", settings.LEGACY_TOKEN_PREFIX);
  if (!secretHash) throw unauthenticated();
  const [row] = await db
    .select({ granted: apiTokens.permissions, user: users, owner: owners, tier: tiers })
    .from(apiTokens)
    .innerJoin(users, eq(users.id, apiTokens.userId))
    .innerJoin(owners, eq(owners.id, users.id))
    .leftJoin(tiers, tierInForce)
    .where(
      and(eq(apiTokens.secretHash, secretHash), or(isNull(apiTokens.expiresAt), gt(apiTokens.expiresAt, new Date()))),
    );
  if (!row) throw unauthenticated();
  const { granted, user, owner, tier } = row;
  const permissions = new Set(PERMISSIONS.filter((permission) => granted?.includes(permission) ?? true));
  return {
    userId: user.id,
    email: user.email,
    username: user.username,
    emailVerified: user.emailVerifiedAt !== null,
    operator: user.operator && granted === null,
    permissions,
    accounts: [
      {
        ownerId: owner.id,
        kind: owner.kind,
        permissions,
        tier,
        privateTargets: owner.privateTargets,
        suspended: owner.billingStatus === "suspended",
      },
    ],
  };
}
