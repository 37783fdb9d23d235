import { and, count, eq, inArray, notExists, type SQL } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { z } from "zod";
import { invalid } from "../../core/errors.ts";
import { type Database, one } from "../../db/database.ts";
import { findings, sightings } from "../../db/schema/findings.ts";
import { type PentestRow, pentests } from "../../db/schema/pentests.ts";
import type { GateRule } from "../../db/schema/policies.ts";
import type { RunRow } from "../../db/schema/runs.ts";
import { coverageOf, testsOf } from "../coverage/index.ts";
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

/** A run that ended after its pentest was read must not look complete beside counts that may lack its last findings. */
function asSeenWith({ status, updatedAt }: PentestRow, run: RunRow): RunRow {
  const underWay = status === "queued" || status === "running" || status === "processing";
  const endedSince = underWay && run.finishedAt && run.finishedAt >= updatedAt;
  return endedSince ? { ...run, status: "running", finishedAt: null } : run;
}

export async function evaluateGate(
  db: Database,
  pentest: PentestRow,
  request: z.output<typeof GateRequest>,
): Promise<GateResult> {
  const pendingRules = rulesInForce(db, pentest.ownerId, request.rules);
  const [rules, tests, counts, overdue, unseen] = await Promise.all([
    pendingRules,
    testsOf(db, pentest.id),
    countsOfPentest(db, pentest),
    db
      .select({ count: count() })
      .from(sightings)
      .innerJoin(findings, eq(findings.id, sightings.findingId))
      .where(and(seenBy(pentest), OVERDUE)),
    pendingRules.then((rules) => unseenByBaselines(db, pentest, rules)),
  ]);
  const figures = figuresOf(counts, one(overdue).count);
  const failures = rules.flatMap((rule) => failuresOf(rule, figures, unseen));
  const coverage = coverageOf(tests.map((run) => asSeenWith(pentest, run))).summary;
  const kinds = coverage.gap_kinds;
  const refused = kinds.filter((kind) => !request.allow_incomplete?.includes(kind));
  if (refused.length > 0) {
    const message = `The test is incomplete (${refused.join(", ")}). List these in allow_incomplete to accept that.`;
    failures.push({ rule: "coverage", actual: refused.length, expected: 0, gaps: refused, message });
  }
  return { passed: failures.length === 0, failures, summary: { ...figures, coverage_gaps: kinds }, coverage };
}
