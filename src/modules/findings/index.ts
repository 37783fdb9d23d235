export { type FindingDraft, ingestFindings } from "./actions/ingest.ts";
export { scoreVector } from "./cvss.ts";
export { draftFromObservation } from "./from-observation.ts";
export { parseAsvsId, parseAttackId, parseCve, parseCwe, parseWstgId } from "./identifiers.ts";
export { presentFinding } from "./present.ts";
export { FindingPath, findingInPath, lockFinding, type SeenFinding } from "./queries.ts";
export { riskScore } from "./risk.ts";
export { Finding } from "./schemas.ts";
