import { and, eq, isNull } from "drizzle-orm";
import type { z } from "zod";
import type { Context } from "../../../core/context.ts";
import { offsetOf, toPage } from "../../../core/pagination.ts";
import { findings, SEVERITIES, sightings } from "../../../db/schema/findings.ts";
import type { PentestRow } from "../../../db/schema/pentests.ts";
import { countsOfPentest, riskOf, total } from "../counts.ts";
import { LIST_COLUMNS, presentListRow } from "../present.ts";
import type { FindingPage, FindingQuery } from "../schemas.ts";

/** Worst first, then in the order of discovery. */
export async function listFindings(
  { db }: Context,
  pentest: PentestRow,
  query: z.output<typeof FindingQuery>,
): Promise<z.output<typeof FindingPage>> {
  const { severity } = query;
  const [rows, counts] = await Promise.all([
    db
      .select(LIST_COLUMNS)
      .from(sightings)
      .innerJoin(findings, eq(findings.id, sightings.findingId))
      .where(
        and(
          eq(sightings.pentestId, pentest.id),
          severity && eq(sightings.severityRank, SEVERITIES.indexOf(severity) + 1),
          isNull(findings.deletedAt),
        ),
      )
      .orderBy(sightings.severityRank, sightings.findingId)
      .limit(query.per_page)
      .offset(offsetOf(query)),
    countsOfPentest(db, pentest),
  ]);
  const matching = total(counts.filter((count) => !severity || count.severity === severity));
  return { ...toPage(rows.map(presentListRow), matching, query), risk_score: riskOf(counts) };
}
