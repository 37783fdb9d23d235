import type { Database } from "../../../db/database.ts";
import { reexamine } from "../../../engine/index.ts";
import type { Task, Workbench } from "../../../engine/work.ts";
import { pendingItems } from "../../verdicts/index.ts";
import type { Journal } from "./journal.ts";
import type { Claimed, WorkQueue } from "./work-queue.ts";

// The work of a retest or a validation: one phase, no agents, and a task for each finding.

type Item = Awaited<ReturnType<typeof pendingItems>>[number];

export async function openRetrial(db: Database, journal: Journal, queue: WorkQueue): Promise<void> {
  const { state } = journal;
  const tasks = (await pendingItems(db, state.runId)).map(
    // The tool only places the task in the last phase.
    (item): Task => ({
      key: `finding:${item.findingId}`,
      tool: "test_access",
      target: item.checkId ?? "",
      input: item,
    }),
  );
  journal.checkpoint(() => {
    queue.add(tasks);
    Object.assign(state, { phase: state.phases[0], phaseOpen: true });
  });
}

export function closeRetrial(journal: Journal): void {
  journal.checkpoint(() => Object.assign(journal.state, { phases: [], phaseOpen: false, progress: 100 }));
}

export async function retry(task: Claimed, bench: Workbench, journal: Journal, queue: WorkQueue): Promise<void> {
  const { findingId, checkId, subject } = task.input as Item;
  const result = await reexamine(checkId ?? "", subject, bench);
  journal.checkpoint(() => {
    queue.close(task, "done");
    journal.record({ kind: "judged", result: { findingId, ...result } });
    const event = { kind: "verdict", agent: "Validator", vulnerability_id: findingId, outcome: result.verdict.outcome };
    journal.emit({ type: "agent_event", event });
  });
}
