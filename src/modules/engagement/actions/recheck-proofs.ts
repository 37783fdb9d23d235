import { and, eq } from "drizzle-orm";
import type { Services } from "../../../core/context.ts";
import { ApiError } from "../../../core/errors.ts";
import { roes } from "../../../db/schema/engagement.ts";
import { pentests } from "../../../db/schema/pentests.ts";
import { assetsOf } from "../../pentests/index.ts";
import { proofsOf } from "../queries.ts";
import { type Lapse, lapsedProofs, renewProofs } from "../renewal.ts";
import { recordProofs, tokenOf } from "./domains.ts";

/** Renews the lapsed proofs that the active version relies on, and gives those that it could not. It uses the network. */
export async function recheckProofs(services: Services, pentestId: number): Promise<Lapse[]> {
  const { db } = services;
  const [active] = await db
    .select({ rules: roes.rules, provedHosts: roes.provedHosts, ownerId: pentests.ownerId })
    .from(roes)
    .innerJoin(pentests, eq(pentests.id, roes.pentestId))
    .where(and(eq(roes.pentestId, pentestId), eq(roes.status, "active")));
  if (!active?.provedHosts.length) return [];
  const { ownerId, rules } = active;
  const now = new Date();
  const lapses = lapsedProofs(active, await proofsOf(db, ownerId), now);
  if (lapses.length === 0) return [];

  const [assets, token] = await Promise.all([assetsOf(db, pentestId), tokenOf(db, ownerId)]);
  const facts = { rules, assetUrls: assets.map(({ url }) => url), token, now };
  const { renewed, lapsed } = await renewProofs(services.egress.targets, lapses, facts);
  await recordProofs(db, ownerId, renewed);
  return lapsed;
}

/** As `recheckProofs`, and refuses if any stays lapsed. Call it before a run is made, outside any transaction. */
export async function assertStillProved(services: Services, pentestId: number): Promise<void> {
  const lapsed = await recheckProofs(services, pentestId);
  if (lapsed.length === 0) return;
  throw new ApiError("control_not_proved", lapsed.map(({ message }) => message).join(" "), { proofs: lapsed });
}
