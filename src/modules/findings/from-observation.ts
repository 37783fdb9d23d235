import { findCheck } from "../../engine/checks/catalog.ts";
import type { Observation } from "../../engine/work.ts";
import type { FindingDraft } from "./actions/ingest.ts";
import { scoreVector } from "./cvss.ts";

interface Origin {
  runId: number;
  operationId: number | null;
  agentId: number;
  tool: string;
  target: string;
  at: Date;
}

/** An observation that its validator proved, or could not decide. */
export async function draftFromObservation(observation: Observation, origin: Origin): Promise<FindingDraft> {
  const check = findCheck(observation.checkId);
  if (!check) throw new Error(`An observation names the unknown check ${observation.checkId}`);
  const { outcome, rule, rationale, probe, control } = observation.verdict;
  const proved = outcome === "present" && !check.candidatesOnly;
  return {
    discriminator: `${check.id} ${observation.discriminator ?? ""}`.trim(),
    fields: {
      source: "engine",
      operationId: origin.operationId,
      agentId: origin.agentId,
      title: observation.title,
      description: observation.description,
      resolution: check.fix,
      severity: check.severity,
      ...(await scoreVector(check.cvssVector)),
      cwe: check.cwe,
      cveIds: observation.cveIds ?? [],
      attackIds: [...check.attack],
      wstgIds: [...check.wstg],
      asvsIds: [...check.asvs],
      referenceUrls: [...check.references],
      validationStatus: proved ? "validated" : "needs_manual_review",
      validationMethod: check.id,
      validatedAt: proved ? origin.at : null,
      confidenceScore: proved ? 100 : 50,
      confidenceRationale: rationale,
      affectedEndpoint: observation.url,
      affectedParameter: observation.parameter,
      reproductionSteps: observation.steps,
      requestResponse: probe && { request: probe.request, status: probe.status, response: probe.response },
      checkId: check.id,
      checkSubject: observation.subject,
      evidence: { run_id: origin.runId, steps: observation.steps, rule, probe, control },
      discovery: {
        tool_invocations: [
          { tool: origin.tool, target: origin.target },
          { tool: `validate:${check.id}`, target: observation.url },
        ],
        reasoning_digest: {
          check: check.id,
          rule,
          outcome,
          ledger_entries: [probe, control].flatMap((exchange) => exchange?.seq ?? []),
        },
        discovered_at: origin.at.toISOString(),
      },
    },
  };
}
