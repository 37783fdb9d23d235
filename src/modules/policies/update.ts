import { sql } from "drizzle-orm";
import { type Database, one } from "../../db/database.ts";
import { type PolicyChoices, type RemediationPolicy, remediationPolicies } from "../../db/schema/policies.ts";
import { assertBaselinesExist } from "./baselines.ts";
import { withDefaults } from "./queries.ts";

/** Postgres merges under the row's lock, so that racing changes to different fields all stay. */
export async function updatePolicy(db: Database, ownerId: number, changes: PolicyChoices): Promise<RemediationPolicy> {
  await assertBaselinesExist(db, ownerId, changes.quality_gate_rules ?? []);
  const stored = remediationPolicies.choices;
  const hours = sql`coalesce(${stored} -> 'sla_hours', '{}') || (excluded.choices -> 'sla_hours')`;
  const { choices } = one(
    await db
      .insert(remediationPolicies)
      .values({ ownerId, choices: { sla_hours: {}, ...changes } })
      .onConflictDoUpdate({
        target: remediationPolicies.ownerId,
        set: { choices: sql`${stored} || excluded.choices || jsonb_build_object('sla_hours', ${hours})` },
      })
      .returning(),
  );
  return withDefaults(choices);
}
