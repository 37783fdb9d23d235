import type { Log } from "../../../core/log.ts";
import { firstTasks, runTask } from "../../../engine/index.ts";
import { Halt } from "../../../engine/traffic.ts";
import type { Phase, TaskResult } from "../../../engine/work.ts";
import type { AgentBrief } from "../../operations/index.ts";
import type { Journal } from "./journal.ts";
import type { RunLedger } from "./ledger.ts";
import { describeObservation, phaseEvent, progressIn } from "./narration.ts";
import type { Warden } from "./warden.ts";
import type { Claimed, WorkQueue } from "./work-queue.ts";

const MAX_TARGET_LENGTH = 300;

/** A run's agents at work: phases, and the tasks in them. */
export class Crew {
  agents: AgentBrief[] = [];

  constructor(
    private readonly journal: Journal,
    private readonly queue: WorkQueue,
    private readonly ledger: RunLedger,
    private readonly warden: Warden,
  ) {}

  openPhase(phase: Phase): void {
    const { state } = this.journal;
    const agents = this.agentsOf(phase);
    this.journal.checkpoint(() => {
      this.queue.add(firstTasks(this.warden.current().assetUrls));
      Object.assign(state, { phase, phaseOpen: true, progress: progressIn(phase, 0) });
      this.journal.record({ kind: "phase_started", phase, agents });
      this.journal.emit(phaseEvent("phase_start", phase, state));
      for (const agent of agents) this.narrate(agent.name, phase, { kind: "agent_start" });
    });
  }

  closePhase(phase: Phase): void {
    const { state } = this.journal;
    const answers = this.agentsOf(phase).map(({ id, tools }) => [id, `Finished ${this.queue.doneWith(tools)} tasks.`]);
    this.journal.checkpoint(() => {
      Object.assign(state, { phases: state.phases.slice(1), phaseOpen: false, progress: progressIn(phase, 1) });
      this.journal.record({ kind: "phase_completed", phase, answers: Object.fromEntries(answers) });
      this.journal.emit(phaseEvent("phase_complete", phase, state));
    });
  }

  /** Starts the phase's next task, if one is waiting. The promise never rejects. */
  startTask(phase: Phase, log: Log): Promise<void> | undefined {
    const task = this.queue.claim(phase);
    return (
      task &&
      this.perform(task, phase).catch((error) => {
        if (error instanceof Halt) {
          this.queue.release(task);
          return this.warden.stop(error.reason);
        }
        log.error("A task failed", { tool: task.tool, attempt: task.attempts, error });
        this.queue.retry(task);
      })
    );
  }

  /** Call it inside a checkpoint. */
  narrate(agent: string, phase: Phase, activity: Record<string, unknown>): void {
    const event = {
      ...activity,
      agent,
      phase_id: phase,
      progress: this.journal.state.progress,
      requests: this.ledger.used(),
    };
    this.journal.emit({ type: "agent_event", event });
  }

  private agentsOf(phase: Phase): AgentBrief[] {
    return this.agents.filter((agent) => agent.phaseId === phase);
  }

  private async perform(task: Claimed, phase: Phase): Promise<void> {
    const agent = this.agentsOf(phase).find(({ tools }) => tools.includes(task.tool));
    if (!agent) return this.queue.close(task, "abandoned");
    const result = await runTask(task, { traffic: this.warden.gate, notebook: this.queue });
    this.journal.checkpoint(() => this.keep(task, result, agent, phase));
  }

  private keep(task: Claimed, result: TaskResult, { id, name }: AgentBrief, phase: Phase): void {
    const { state } = this.journal;
    this.queue.write(result.notes);
    this.queue.add(result.tasks);
    this.queue.close(task, "done");
    state.progress = Math.max(state.progress, progressIn(phase, this.queue.share(phase)));
    const call = { tool: task.tool, target: task.target.slice(0, MAX_TARGET_LENGTH) };
    this.narrate(name, phase, { kind: "tool_call", ...call });
    for (const observation of result.observations) {
      // A finding is announced once Postgres has it, so that a client can read it at once.
      if (observation.verdict.outcome === "absent") this.narrate(name, phase, describeObservation(observation));
      else
        this.journal.record({
          kind: "observed",
          phase,
          agent: { id, name },
          ...call,
          at: new Date().toISOString(),
          observation,
        });
    }
  }
}
