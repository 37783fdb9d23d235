import { and, eq, inArray, isNull, sql } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import type { Transaction } from "../../../core/context.ts";
import { batches, excluded, lockFor } from "../../../db/database.ts";
import { type FindingRow, findings, sightings } from "../../../db/schema/findings.ts";
import { assetsOf } from "../../pentests/index.ts";
import { isOpen } from "../counts.ts";
import { findingEvent } from "../events.ts";
import { evidenceDigest } from "../evidence.ts";
import { fingerprintOf, normaliseTitle } from "../fingerprint.ts";
import { locate } from "../locate.ts";

type NewFinding = typeof findings.$inferInsert;

export interface FindingDraft {
  fields: Omit<NewFinding, "id" | "ownerId" | "fingerprint" | "evidenceSha256" | "regressionOfId">;
  /** Stands for the parameter in the fingerprint where there is none. Default: the title. */
  discriminator?: string;
  /** Names the asset when the endpoint is only a path. It is not stored. */
  assetValue?: string | null;
}

interface Source {
  pentest: { id: number; ownerId: number };
  runId: number | null;
  triggeredBy: number | null;
}

interface Placed {
  row: NewFinding;
  assetId: number | null;
}

const BATCH = 200;

const SUMMARY = {
  id: findings.id,
  ownerId: findings.ownerId,
  fingerprint: findings.fingerprint,
  title: findings.title,
  severity: findings.severity,
  status: findings.status,
  validationStatus: findings.validationStatus,
  regressionOfId: findings.regressionOfId,
};
type Summary = Pick<FindingRow, keyof typeof SUMMARY>;

/** What a newer run replaces. The rest may be a person's edit, and stays. */
const PROOF = [
  "operationId",
  "agentId",
  "validationStatus",
  "validationMethod",
  "validatedAt",
  "confidenceScore",
  "confidenceRationale",
  "affectedEndpoint",
  "reproductionSteps",
  "requestResponse",
  "checkId",
  "checkSubject",
  "evidence",
  "evidenceSha256",
  "discovery",
] as const;

/** Only a validator's proof replaces a verdict, and nothing changes a false positive or an accepted risk. */
function bringsNewProof(row: NewFinding, known: Summary): boolean {
  if (row.source !== "engine" || !isOpen(known)) return false;
  return row.validationStatus === "validated" || !["validated", "failed", "legacy"].includes(known.validationStatus);
}

/** Files findings under a pentest. One that the owner already has is updated; one that was resolved is a regression. */
export async function ingestFindings(tx: Transaction, source: Source, drafts: FindingDraft[]): Promise<void> {
  if (drafts.length === 0) return;
  const { id: pentestId, ownerId } = source.pentest;
  await lockFor(tx.db, "ingest", ownerId);
  const assets = await assetsOf(tx.db, pentestId);
  const placed = new Map<string, Placed>();
  for (const { fields, assetValue, discriminator = normaliseTitle(fields.title) } of drafts) {
    const { assetId, scope, path } = locate(assets, fields.affectedEndpoint ?? null, assetValue);
    const parameter = fields.affectedParameter ?? null;
    const fingerprint = fingerprintOf({ ownerId, scope, path, parameter, discriminator, cwe: fields.cwe ?? null });
    if (placed.has(fingerprint) && fields.validationStatus !== "validated") continue;
    const row = { ...fields, ownerId, fingerprint, evidenceSha256: evidenceDigest(fields.evidence) };
    placed.set(fingerprint, { row, assetId });
  }
  for (const batch of batches([...placed.values()], BATCH)) await ingestBatch(tx, source, batch);
}

async function ingestBatch(tx: Transaction, { pentest, runId, triggeredBy }: Source, batch: Placed[]): Promise<void> {
  const fingerprints = batch.map(({ row }) => row.fingerprint);
  const earlier = await tx.db
    .select(SUMMARY)
    .from(findings)
    .where(
      and(
        eq(findings.ownerId, pentest.ownerId),
        inArray(findings.fingerprint, fingerprints),
        isNull(findings.deletedAt),
      ),
    )
    .orderBy(findings.id)
    .for("no key update");
  const byFingerprint = (rows: Summary[]): Map<string, Summary> => new Map(rows.map((row) => [row.fingerprint, row]));
  const unresolved = byFingerprint(earlier.filter(({ status }) => status !== "resolved"));
  const resolved = byFingerprint(earlier.filter(({ status }) => status === "resolved"));

  const rows = batch.flatMap(({ row }) => {
    const known = unresolved.get(row.fingerprint);
    if (known) return bringsNewProof(row, known) ? [row] : [];
    return [{ ...row, regressionOfId: resolved.get(row.fingerprint)?.id }];
  });
  const written = rows.length > 0 ? await upsert(tx, rows) : [];
  const current = new Map([...unresolved, ...byFingerprint(written)]);
  await tx.db
    .insert(sightings)
    .values(
      batch.flatMap(({ row, assetId }) => {
        const finding = current.get(row.fingerprint);
        return finding ? [{ pentestId: pentest.id, findingId: finding.id, runId, assetId }] : [];
      }),
    )
    .onConflictDoNothing();

  const cause = { pentestId: pentest.id, triggeredBy };
  for (const finding of written) {
    const before = unresolved.get(finding.fingerprint);
    if (!before) tx.publish(findingEvent("vulnerability.created", finding, cause));
    if (!before && finding.regressionOfId) {
      const data = { regression_of_id: finding.regressionOfId };
      tx.publish(findingEvent("vulnerability.regression_detected", finding, cause, data));
    }
    if (finding.validationStatus === "validated" && before?.validationStatus !== "validated") {
      tx.publish(findingEvent("vulnerability.validated", finding, cause));
    }
  }
}

function upsert(tx: Transaction, rows: NewFinding[]): Promise<Summary[]> {
  return tx.db
    .insert(findings)
    .values(rows)
    .onConflictDoUpdate({
      target: [findings.ownerId, findings.fingerprint],
      targetWhere: sql`status <> 'resolved' and deleted_at is null`,
      set: Object.fromEntries(PROOF.map((column) => [column, excluded(toSnakeCase(column))])),
    })
    .returning(SUMMARY);
}
