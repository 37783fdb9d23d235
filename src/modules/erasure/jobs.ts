import type { JobKind } from "../../core/context.ts";
import { type Background, defineJob } from "../../core/jobs.ts";

// The database's `enqueue_for_deleted` triggers write this work, and the cron tells the scheduler of it.
const removeFile: JobKind<{ key: string }> = { name: "files.remove" };
const eraseRunObject: JobKind<{ pentestId: number }> = { name: "runs.erase" };

export const erasureBackground: Background = {
  jobs: [
    defineJob(removeFile, ({ files }, { key }) => files.remove(key)),
    defineJob(eraseRunObject, ({ runs }, { pentestId }) => runs.erase(pentestId)),
  ],
};
