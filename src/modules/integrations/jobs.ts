import { EVENT_CATALOG } from "../../core/events.ts";
import { type Background, defineJob } from "../../core/jobs.ts";
import { postEvent } from "./actions/post-message.ts";
import { fanOut, recheckLinks } from "./actions/queue.ts";
import { reconcile } from "./actions/reconcile.ts";
import { postMessage, syncLink } from "./job-kinds.ts";

export const integrationBackground: Background = {
  jobs: [defineJob(syncLink, reconcile), defineJob(postMessage, postEvent)],
  listeners: [{ types: EVENT_CATALOG, hear: fanOut }],
  sweeps: [{ name: "integrations.recheck", run: recheckLinks }],
};
