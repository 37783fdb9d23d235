import type { JobKind } from "../../core/context.ts";

/** Stands behind each direct call to a run's object, in case the caller dies between its commit and that call. */
export const wakeRun: JobKind<{ pentestId: number }> = { name: "runs.wake" };

export const archiveLedger: JobKind<{ runId: number }> = { name: "runs.archive_ledger" };
