import { stamp } from "../../core/time.ts";
import { hostOf } from "../../core/urls.ts";
import type { DomainRow, RoeRow, RoeRules } from "../../db/schema/engagement.ts";
import type { PentestRow } from "../../db/schema/pentests.ts";
import { CHECKS } from "../../engine/checks/catalog.ts";
import { Terms } from "../../engine/gate/terms.ts";
import { assetsOutOfScope, isProved, lapsedProofs, targetsOf } from "../engagement/index.ts";
import type { AssignedAgent } from "../pentests/index.ts";
import { killRefusal, phaseRefusal, roeRefusal, stateRefusal, userAgentOf } from "../runs/index.ts";
import type { Plan } from "./schemas.ts";

export interface Facts {
  pentest: PentestRow;
  /** The version to plan by, and the one in force. */
  roe: RoeRow | undefined;
  active: RoeRow | undefined;
  assetUrls: string[];
  proofs: DomainRow[];
  agents: AssignedAgent[];
  identities: string[];
  switchedOff: boolean;
  sourceIps: string[];
  now: Date;
}

function refusalsOf({ pentest, active, agents, proofs, switchedOff, now }: Facts): Plan["refusals"] {
  const refusals = [
    killRefusal(pentest, switchedOff),
    stateRefusal(pentest),
    active ? null : roeRefusal(),
    phaseRefusal(pentest, null, agents.filter(({ phase_id }) => phase_id === 1).length),
  ].flatMap((refusal) => (refusal ? { code: refusal.code, message: refusal.message } : []));
  const lapses = (active ? lapsedProofs(active, proofs, now) : []).map(({ message }) => ({
    code: "control_not_proved",
    message: `${message} A launch looks for it again, and is refused unless it is still published.`,
  }));
  return [...refusals, ...lapses];
}

function hostsOf({ roe, assetUrls, proofs, now }: Facts): Plan["hosts"] {
  const hostOfUrl = (url: string): string => hostOf(new URL(url));
  const targets = roe
    ? targetsOf(roe.rules, assetUrls)
    : [...new Set(assetUrls.map(hostOfUrl))].map((pattern) => ({
        pattern,
        assetUrls: assetUrls.filter((url) => hostOfUrl(url) === pattern),
      }));
  const controlOf = (host: string): Plan["hosts"][number]["control"] => {
    if (roe?.privateHosts.includes(host)) return "private";
    if (isProved(host, proofs, now)) return "proved";
    return roe?.provedHosts.includes(host) ? "lapsed" : "unchecked";
  };
  return targets.map(({ pattern, assetUrls: assets }) => ({ host: pattern, assets, control: controlOf(pattern) }));
}

function writesOf({ allowedMethods, allowMutations, requiresApprovalFor }: RoeRules, byModel: boolean): Plan["writes"] {
  const allowed = (...methods: string[]): string[] => methods.filter((method) => allowedMethods.includes(method));
  const needs_approval = requiresApprovalFor.includes("form_submission");
  return [
    { kind: "form_submission", methods: allowed("POST"), needs_approval },
    { kind: "api_write", methods: allowed("PUT", "PATCH", "DELETE"), needs_approval },
    { kind: "graphql_mutation", methods: allowMutations ? allowed("POST") : [], needs_approval },
    {
      kind: "agent_write",
      methods: byModel ? allowed("POST", "PUT", "PATCH", "DELETE") : [],
      needs_approval: requiresApprovalFor.includes("agent_write"),
    },
  ].filter(({ methods }) => methods.length > 0);
}

/** The gate's own rules decide what is excluded and when the window is open. */
function underRules({ rules, privateHosts, provedHosts }: RoeRow, { assetUrls, agents, now }: Facts): Partial<Plan> {
  const terms = new Terms({ rules, assetUrls, privateHosts, provedHosts, privateCidrs: [], halt: null });
  const { open, closesAt } = terms.window(now.getTime());
  const byModel = agents.some(({ provider }) => provider !== "builtin");
  const closed = { code: "window_closed", message: "The testing window is closed, so a run would pause at once." };
  const outOfScope = assetsOutOfScope(rules, assetUrls).map(({ code, message }) => ({ code, message }));
  return {
    warnings: [...outOfScope, ...(open ? [] : [closed])],
    login_hosts: rules.loginDomains,
    checks: CHECKS.map(({ id, title, active, wstg, attack }) => {
      const excluded = terms.forbids({ technique: id, references: [...wstg, ...attack], classes: [] });
      const needs_approval = !excluded && active && rules.requiresApprovalFor.includes("exploit");
      return { id, title, active, excluded, needs_approval };
    }),
    writes: writesOf(rules, byModel),
    approvals: rules.requiresApprovalFor,
    ceilings: {
      max_requests: rules.maxRequests,
      max_rps: rules.maxRps,
      max_concurrency: rules.maxConcurrency,
      seconds_at_max_rps: Math.ceil(rules.maxRequests / rules.maxRps),
      window_open: open,
      window_closes_at: closesAt === null ? null : stamp(new Date(closesAt)),
      max_cost_usd: byModel ? rules.maxCostUsd : 0,
    },
  };
}

/** What a run would do, from the record alone. With no Rules of Engagement, that is nothing. */
export function drawPlan(facts: Facts): Plan {
  const { pentest, roe } = facts;
  const refusals = refusalsOf(facts);
  return {
    pentest_id: pentest.id,
    roe: roe ? { version: roe.version, status: roe.status } : null,
    can_launch: refusals.length === 0,
    refusals,
    warnings: [],
    hosts: hostsOf(facts),
    login_hosts: [],
    source_ips: facts.sourceIps,
    user_agent: userAgentOf("<id>"),
    identities: facts.identities,
    checks: [],
    writes: [],
    approvals: [],
    ceilings: null,
    ...(roe && underRules(roe, facts)),
  };
}
