import type { JobKind } from "../../core/context.ts";
import { type Background, defineJob } from "../../core/jobs.ts";
import { fileJobs } from "../../core/uploads/staging.ts";

// The database's `enqueue_for_deleted` triggers write this work, and the cron tells the scheduler of it.
const eraseRunObject: JobKind<{ pentestId: number }> = { name: "runs.erase" };

export const erasureBackground: Background = {
  jobs: [...fileJobs, defineJob(eraseRunObject, ({ runs }, { pentestId }) => runs.erase(pentestId))],
};
