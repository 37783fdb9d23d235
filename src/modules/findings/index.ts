export { ingestFindings } from "./actions/ingest.ts";
export { draftFromObservation } from "./from-observation.ts";
export { riskScore } from "./risk.ts";
