import { and, eq, isNull } from "drizzle-orm";
import type { Context, Transaction } from "../../core/context.ts";
import { found } from "../../core/errors.ts";
import { Id } from "../../core/fields.ts";
import { type FindingRow, findings, sightings } from "../../db/schema/findings.ts";
import { pentests } from "../../db/schema/pentests.ts";
import { PentestPath, visibleTo } from "../pentests/index.ts";

export const FindingPath = PentestPath.extend({ findingId: Id });

/** A finding as one pentest saw it. */
export interface SeenFinding extends FindingRow {
  pentestId: number;
  assetId: number | null;
}

/** Reads a finding again for a change, and holds it until the commit. */
export async function lockFinding(tx: Transaction, { id, pentestId, assetId }: SeenFinding): Promise<SeenFinding> {
  const [finding] = await tx.db
    .select()
    .from(findings)
    .where(and(eq(findings.id, id), isNull(findings.deletedAt)))
    .for("no key update");
  return { ...found(finding, "The finding"), pentestId, assetId };
}

export async function findingInPath(
  ctx: Context,
  path: { pentestId: number; findingId: number },
): Promise<SeenFinding> {
  const [row] = await ctx.db
    .select({ finding: findings, assetId: sightings.assetId })
    .from(sightings)
    .innerJoin(pentests, eq(pentests.id, sightings.pentestId))
    .innerJoin(findings, eq(findings.id, sightings.findingId))
    .where(
      and(
        eq(sightings.pentestId, path.pentestId),
        eq(sightings.findingId, path.findingId),
        visibleTo(ctx.caller),
        isNull(findings.deletedAt),
      ),
    );
  const { finding, assetId } = found(row, "The finding");
  return { ...finding, pentestId: path.pentestId, assetId };
}
