export { type FindingDraft, ingestFindings, placeDraft } from "./actions/ingest.ts";
export { type TriageFields, writeTriage } from "./actions/write-triage.ts";
export { writeRetest, writeVerdict } from "./actions/write-verdict.ts";
export { type Count, countsOfPentest, isOpen, tally, total } from "./counts.ts";
export { scoreVector } from "./cvss.ts";
export { findingEvent } from "./events.ts";
export { OUTSTANDING, OVERDUE } from "./filters.ts";
export { pathShape } from "./fingerprint.ts";
export { draftFromObservation, validationStatusOf } from "./from-observation.ts";
