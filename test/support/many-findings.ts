import type { Tenant } from "./tenant.ts";

/** Open findings named "Flaw 1" onwards, of every severity in turn, each a second newer than the last. */
export async function seedFindings(
  { stack }: Tenant,
  pentestId: number,
  count: number,
  description = "",
): Promise<void> {
  await stack.sql(
    `with made as (
       insert into findings (owner_id, fingerprint, source, title, description, severity, cwe, validation_status,
         confidence_score, confidence_rationale, discovery, created_at, due_date)
       select owner_id, md5(id || ' ' || n) || md5(n::text), 'manual', 'Flaw ' || n, $3,
         (array['critical', 'high', 'medium', 'low', 'info'])[n % 5 + 1], 79, 'validated', 100, '',
         '{"tool_invocations": [], "reasoning_digest": {}, "discovered_at": "2026-01-01T00:00:00.000Z"}',
         now() - interval '1 day' + n * interval '1 second', now() + interval '30 days'
       from pentests, generate_series(1, $2::int) n where id = $1 returning id)
     insert into sightings (pentest_id, finding_id) select $1, id from made`,
    [pentestId, count, description],
  );
}
