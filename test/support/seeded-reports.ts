import { randomHex } from "../../src/core/crypto.ts";
import { ok } from "./client.ts";
import { newPentest, type Tenant } from "./tenant.ts";

export const PROBE = {
  seq: 3,
  status: 200,
  request: "GET /?q=marker HTTP/1.1",
  response: "HTTP/1.1 200\n\n<b>marker</b>",
};

/** A pentest whose run is on record. Nothing is sent to its asset. */
export async function finishedPentest(tenant: Tenant, status = "completed", fields: object = {}): Promise<number> {
  const { id } = await newPentest(tenant, undefined, fields);
  await ok(
    tenant.api.post(`/pentests/${id}/roe`, {
      allowed_domains: ["shop.invalid"],
      authorization_ref: "AUTH-1",
      activate: false,
    }),
  );
  await tenant.stack.sql(
    `with ended as (update pentests set status = $3, started_at = now(), finished_at = now() where id = $1 returning owner_id),
       roe as (update roes set status = 'active', activated_at = now() where pentest_id = $1 returning id)
     insert into runs (pentest_id, owner_id, kind, roe_id, status, started_by, prompt, requests_sent, requests_blocked,
       peak_rps, ledger_sha256, started_at, last_request_at, finished_at)
     select $1, owner_id, 'automatic', id, $3, $2, '', 120, 2, 10, repeat('a', 64), now(), now(), now() from roe, ended`,
    [id, tenant.id, status],
  );
  return id;
}

export async function addFinding(
  tenant: Tenant,
  pentestId: number,
  title: string,
  fields: Record<string, unknown> = {},
) {
  const { validation = "validated", probe = PROBE, deleted = false, copies = 1 } = fields;
  const evidence = {
    run_id: 1,
    steps: [],
    rule: "The marker comes back as markup.",
    probe,
    control: fields.control ?? PROBE,
  };
  await tenant.stack.sql(
    `with finding as (
       insert into findings (owner_id, fingerprint, source, title, description, severity, cwe, validation_status,
         confidence_score, confidence_rationale, evidence, discovery, deleted_at)
       select owner_id, $1::text || copy, 'engine', $2, 'Described.', 'high', 79, $3, 95, 'Seen.', $4, '{}', case when $6 then now() end
       from pentests, generate_series(1, $7::int) copy where id = $5
       returning id)
     insert into sightings (pentest_id, finding_id) select $5, id from finding`,
    [randomHex(28), title, validation, JSON.stringify(evidence), pentestId, deleted, copies],
  );
}

export function generate(tenant: Tenant, pentestId: number, fields: object = {}, headers?: Record<string, string>) {
  return tenant.stream.post("/generate_report", { pentest_id: pentestId, ...fields }, headers);
}

export async function fileOf(tenant: Tenant, issued: { id: number; pentest_id: number }): Promise<Buffer> {
  const { url } = await ok(tenant.api.get(`/pentests/${issued.pentest_id}/reports/${issued.id}`));
  return Buffer.from(await (await fetch(url)).arrayBuffer());
}
