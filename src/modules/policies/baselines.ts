import { and, eq, inArray, isNull } from "drizzle-orm";
import { notFound } from "../../core/errors.ts";
import type { Database } from "../../db/database.ts";
import { pentests } from "../../db/schema/pentests.ts";
import type { GateRule } from "../../db/schema/policies.ts";

/** Findings are shared only among one owner's pentests, so no other pentest can be a baseline. */
export async function assertBaselinesExist(db: Database, ownerId: number, rules: GateRule[]): Promise<void> {
  const named = rules.flatMap(({ baseline_pentest_id: id }) => (typeof id === "number" ? id : []));
  if (named.length === 0) return;
  const known = await db
    .select({ id: pentests.id })
    .from(pentests)
    .where(and(inArray(pentests.id, named), eq(pentests.ownerId, ownerId), isNull(pentests.deletedAt)));
  const missing = named.find((id) => !known.some((pentest) => pentest.id === id));
  if (missing) throw notFound(`The baseline pentest ${missing}`);
}
