import { ok } from "./client.ts";
import { newPentest, newTenant, type Tenant } from "./tenant.ts";

/** A pentest with no run, to file findings under by hand. */
export async function filingDesk(given?: Tenant, url?: string, pentestFields: object = {}) {
  const tenant = given ?? (await newTenant());
  const pentest = await newPentest(tenant, url, pentestFields);
  const path = `/pentests/${pentest.id}/vulnerabilities`;
  const file = (vulnerability: string, fields: object = {}) =>
    ok(tenant.api.post(path, { vulnerability, severity: "high", ...fields }));
  /** Files a finding and puts it in a state, given as SQL assignments, that would take a run or days to reach. */
  const plant = async (vulnerability: string, state: string, fields: object = {}) => {
    const finding = await file(vulnerability, fields);
    await tenant.stack.sql(`update findings set ${state} where id = $1`, [finding.id]);
    return finding;
  };
  return { tenant, api: tenant.api, pentest, path, file, plant };
}
