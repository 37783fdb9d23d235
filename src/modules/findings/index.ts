export { type FindingDraft, ingestFindings } from "./actions/ingest.ts";
export { draftFromObservation } from "./from-observation.ts";
export { FindingPath, findingInPath, lockFinding, type SeenFinding } from "./queries.ts";
export { riskScore } from "./risk.ts";
