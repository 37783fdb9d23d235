import type { Context, Services } from "../../../core/context.ts";
import { canonicalJson, randomHex, sha256 } from "../../../core/crypto.ts";
import { ApiError } from "../../../core/errors.ts";
import { seal } from "../../../core/seal.ts";
import { stamp } from "../../../core/time.ts";
import { storeFiles } from "../../../core/uploads/staging.ts";
import { VERSION } from "../../../core/version.ts";
import type { PentestRow } from "../../../db/schema/pentests.ts";
import { type ReportFormat, type ReportRow, reports } from "../../../db/schema/reports.ts";
import { isFinished } from "../../pentests/index.ts";
import { buildPayload } from "../build-payload.ts";
import { FILE_TYPES } from "../formats.ts";
import type { Profile } from "../profile.ts";
import { readRecord } from "../queries.ts";

interface ReportFile {
  format: ReportFormat;
  key: string;
  name: string;
  content: Uint8Array;
}

async function canonicalPayload(ctx: Context, pentest: PentestRow, profile: Profile, group: string): Promise<Buffer> {
  const payload = buildPayload(await readRecord(ctx.db, pentest), profile, {
    group,
    issued_at: stamp(new Date()),
    issued_by: ctx.caller.username,
    generator: `Sallyport ${VERSION}`,
  });
  return Buffer.from(canonicalJson(payload));
}

async function render(services: Services, format: ReportFormat, payload: Uint8Array): Promise<Uint8Array> {
  if (format === "json") return payload;
  try {
    const answer = await services.render(new Request(`https://render/${format}`, { method: "POST", body: payload }));
    if (!answer.ok) throw new Error(`The render Worker answered ${answer.status}: ${await answer.text()}`);
    return new Uint8Array(await answer.arrayBuffer());
  } catch (error) {
    services.log.error("A report was not rendered", { format, error });
    throw new ApiError("render_failed", `The ${format} report could not be rendered. Nothing was sealed.`, { format });
  }
}

/** Renders every format, then stores every file, then writes all rows in one statement: all are sealed, or none. */
export async function issueReports(ctx: Context, pentest: PentestRow, profile: Profile): Promise<ReportRow[]> {
  if (!isFinished(pentest.status)) {
    const message = `A report needs a finished pentest, and this one is ${pentest.status}.`;
    throw new ApiError("invalid_state", message, { status: pentest.status });
  }
  const group = randomHex(16);
  const payload = await canonicalPayload(ctx, pentest, profile, group);

  const files: ReportFile[] = [];
  // One at a time, because renderings share the render Worker's memory.
  for (const format of new Set(profile.formats)) {
    const { extension } = FILE_TYPES[format];
    files.push({
      format,
      key: `reports/${pentest.ownerId}/${pentest.id}/${group}.${extension}`,
      name: `pentest-${pentest.id}-${profile.audience}-${group.slice(0, 8)}.${extension}`,
      content: await render(ctx, format, payload),
    });
  }

  const sealedAt = new Date();
  const payloadSha256 = sha256(payload);
  const rows = files.map(({ format, key, content }) => {
    const contentSha256 = sha256(content);
    return {
      pentestId: pentest.id,
      issuanceGroup: group,
      format,
      audience: profile.audience,
      methodology: profile.methodology,
      payloadSha256,
      contentSha256,
      sizeBytes: content.length,
      storageKey: key,
      issuedBy: ctx.caller.userId,
      sealedAt,
      ...seal(ctx.settings.SEAL_KEYS, {
        content_sha256: contentSha256,
        format,
        payload_sha256: payloadSha256,
        pentest_id: pentest.id,
        sealed_at: stamp(sealedAt),
      }),
    };
  });
  return storeFiles(ctx, {
    keys: files.map(({ key }) => key),
    put: () =>
      files.map(({ key, content, format, name }) =>
        ctx.files.put(key, content, { contentType: FILE_TYPES[format].contentType, fileName: name }),
      ),
    record: (tx) => tx.db.insert(reports).values(rows).returning(),
  });
}
