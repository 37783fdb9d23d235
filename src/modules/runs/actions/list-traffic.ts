import { and, eq, isNull } from "drizzle-orm";
import type { z } from "zod";
import type { Context } from "../../../core/context.ts";
import { offsetOf, type Page, toPage } from "../../../core/pagination.ts";
import { DECISIONS, runs, traffic } from "../../../db/schema/runs.ts";
import { presentEntry } from "../ledger-lines.ts";
import type { TrafficEntry, TrafficQuery } from "../schemas.ts";

export async function listTraffic(
  { db }: Context,
  pentestId: number,
  query: z.output<typeof TrafficQuery>,
): Promise<Page<z.output<typeof TrafficEntry>>> {
  const { run_id: runId, decision } = query;
  const [rows, counters] = await Promise.all([
    db
      .select()
      .from(traffic)
      .where(
        and(
          eq(traffic.pentestId, pentestId),
          runId ? eq(traffic.runId, runId) : undefined,
          decision && eq(traffic.decision, decision),
        ),
      )
      .orderBy(traffic.runId, traffic.seq)
      .limit(query.per_page)
      .offset(offsetOf(query)),
    db
      .select({ sent: runs.requestsSent, blocked: runs.requestsBlocked, unknown: runs.requestsUnknown })
      .from(runs)
      .where(and(eq(runs.pentestId, pentestId), isNull(runs.purgedAt), runId ? eq(runs.id, runId) : undefined)),
  ]);
  const counted = counters.flatMap((run) => (decision ? [decision] : DECISIONS).map((kind) => run[kind]));
  return toPage(
    rows.map(presentEntry),
    counted.reduce((sum, count) => sum + count, 0),
    query,
  );
}
