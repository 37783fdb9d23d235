import { and, desc, eq, inArray } from "drizzle-orm";
import type { Database } from "../../db/database.ts";
import { type RunRow, runs } from "../../db/schema/runs.ts";

export const GAP_KINDS = [
  "login_lost",
  "auth_required",
  "script_only_app",
  "operations_unreached",
  "blocked",
  "outage",
  "ceiling",
  "stopped",
] as const;

type GapKind = (typeof GAP_KINDS)[number];

const PHASES = [1, 2, 3];

function gapsOfRun({ status, stopReason, tasksUnfinished }: RunRow): GapKind[] {
  if (stopReason === "request_ceiling") return ["ceiling"];
  if (status !== "completed") return ["stopped"];
  return tasksUnfinished > 0 ? ["outage"] : [];
}

/** Why a test covered less than it set out to, by the latest run of each phase. One that never ran has no gap. */
export async function coverageGaps(db: Database, pentestId: number): Promise<{ kind: GapKind }[]> {
  const tests = await db
    .select()
    .from(runs)
    .where(and(eq(runs.pentestId, pentestId), inArray(runs.kind, ["automatic", "guided"])))
    .orderBy(desc(runs.id));
  if (tests.length === 0) return [];
  const kinds = PHASES.flatMap((phase): GapKind[] => {
    const latest = tests.find((run) => run.kind === "automatic" || run.phaseId === phase);
    return latest ? gapsOfRun(latest) : ["stopped"];
  });
  return [...new Set(kinds)].map((kind) => ({ kind }));
}
