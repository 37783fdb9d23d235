import { and, count, eq, inArray, notExists, type SQL } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { z } from "zod";
import { invalid } from "../../core/errors.ts";
import { type Database, one } from "../../db/database.ts";
import { findings, sightings } from "../../db/schema/findings.ts";
import { type PentestRow, pentests } from "../../db/schema/pentests.ts";
import type { GateRule } from "../../db/schema/policies.ts";
import { coverageGaps } from "../coverage/index.ts";
import { countsOfPentest, OUTSTANDING, OVERDUE } from "../findings/index.ts";
import { assertBaselinesExist, policyOf } from "../policies/index.ts";
import { failuresOf, figuresOf, type Unseen } from "./rules.ts";
import type { GateRequest, GateResult } from "./schemas.ts";

function seenBy(pentest: PentestRow): SQL | undefined {
  return and(eq(sightings.pentestId, pentest.id), eq(findings.ownerId, pentest.ownerId));
}

async function unseenByBaselines(db: Database, pentest: PentestRow, rules: GateRule[]): Promise<Unseen[]> {
  const baselineIds = rules.flatMap((rule) => Number(rule.baseline_pentest_id) || []);
  if (baselineIds.length === 0) return [];
  const earlier = alias(sightings, "earlier");
  const inBaseline = and(eq(earlier.pentestId, pentests.id), eq(earlier.findingId, findings.id));
  const [unseen] = await Promise.all([
    db
      .select({ baselineId: pentests.id, severity: findings.severity, count: count() })
      .from(sightings)
      .innerJoin(findings, eq(findings.id, sightings.findingId))
      .innerJoin(pentests, inArray(pentests.id, baselineIds))
      .where(and(seenBy(pentest), OUTSTANDING, notExists(db.select().from(earlier).where(inBaseline))))
      .groupBy(pentests.id, findings.severity),
    assertBaselinesExist(db, pentest.ownerId, rules),
  ]);
  return unseen;
}

async function rulesInForce(db: Database, ownerId: number, given?: GateRule[] | null): Promise<GateRule[]> {
  const rules = given?.length ? given : (await policyOf(db, ownerId)).quality_gate_rules;
  if (rules.length === 0) throw invalid({ rules: "is required, because the remediation policy has no gate rules" });
  return rules;
}

export async function evaluateGate(
  db: Database,
  pentest: PentestRow,
  request: z.output<typeof GateRequest>,
): Promise<GateResult> {
  // Read before the findings: a run that ends in between must not look complete beside counts that lack its last ones.
  const [rules, gaps] = await Promise.all([
    rulesInForce(db, pentest.ownerId, request.rules),
    coverageGaps(db, pentest.id),
  ]);
  const [counts, overdue, unseen] = await Promise.all([
    countsOfPentest(db, pentest),
    db
      .select({ count: count() })
      .from(sightings)
      .innerJoin(findings, eq(findings.id, sightings.findingId))
      .where(and(seenBy(pentest), OVERDUE)),
    unseenByBaselines(db, pentest, rules),
  ]);
  const figures = figuresOf(counts, one(overdue).count);
  const failures = rules.flatMap((rule) => failuresOf(rule, figures, unseen));
  const kinds = [...new Set(gaps.map(({ kind }) => kind))];
  const refused = kinds.filter((kind) => !request.allow_incomplete?.includes(kind));
  if (refused.length > 0) {
    const message = `The test is incomplete (${refused.join(", ")}). List these in allow_incomplete to accept that.`;
    failures.push({ rule: "coverage", actual: refused.length, expected: 0, gaps: refused, message });
  }
  return { passed: failures.length === 0, failures, summary: { ...figures, coverage_gaps: kinds } };
}
