import type { RunRow } from "../../../db/schema/runs.ts";
import { survey } from "../../../engine/index.ts";
import type { Gap } from "../../../engine/work.ts";
import type { RunState } from "./run-state.ts";
import { storableJson } from "./storage.ts";
import type { WorkQueue } from "./work-queue.ts";

/** What the engine saw of the site, with a gap for each way in which tasks were left unfinished. */
export function surveyOf(queue: WorkQueue, state: RunState): Pick<RunRow, "survey" | "tasksUnfinished"> {
  const left = queue.unfinished(state.phases.at(-1) ?? state.phase ?? 3);
  const gaps = left.map(({ stage, count, example }): Gap => {
    const tasks = `${count} ${count === 1 ? "task" : "tasks"}, such as ${example},`;
    if (stage === "stalled") return { kind: "outage", detail: `${tasks} got no usable answer from the target.` };
    if (stage === "abandoned") return { kind: "outage", detail: `${tasks} kept failing and had to be given up.` };
    if (stage === "blocked")
      return { kind: "blocked", detail: `${tasks} could not finish: the target or the rules turned requests away.` };
    if (stage === "unassigned") return { kind: "blocked", detail: `${tasks} had no agent with the tool for it.` };
    return {
      kind: state.endReason === "request_ceiling" ? "ceiling" : "stopped",
      detail: `${tasks} had not been done when the run ended.`,
    };
  });
  const seen = survey(queue);
  return {
    survey: JSON.parse(storableJson({ ...seen, gaps: [...seen.gaps, ...gaps] })),
    tasksUnfinished: left.reduce((sum, { count }) => sum + count, 0),
  };
}
