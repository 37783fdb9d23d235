import type { Services } from "../../../core/context.ts";
import { SECOND, settlesWithin } from "../../../core/time.ts";
import type { Phase } from "../../../engine/work.ts";
import { finishRun } from "../actions/finish.ts";
import { recordProgress } from "../actions/record.ts";
import { takeSlot } from "../actions/take-slot.ts";
import type { Brief } from "../brief.ts";
import { type EndReason, LEASE } from "../rules.ts";
import { Crew } from "./crew.ts";
import { Journal, type Parts } from "./journal.ts";
import { RunLedger } from "./ledger.ts";
import { describeObservation, terminalEvent } from "./narration.ts";
import type { RunState } from "./run-state.ts";
import { Warden } from "./warden.ts";
import { WorkQueue } from "./work-queue.ts";

/** A step starts no task after this long. Steps are short so that each has its own limits and a fresh brief. */
const STEP = 10 * SECOND;
const DRAIN_INTERVAL = SECOND;

/** Takes one run from its queue to its terminal event, a step at a time. It is rebuilt after a restart. */
export class Conductor {
  readonly warden: Warden;
  private readonly journal: Journal;
  private readonly ledger: RunLedger;
  private readonly queue: WorkQueue;
  private readonly crew: Crew;
  private roeId: number | null = null;
  private drainedAt = 0;

  constructor(
    parts: Parts,
    readonly state: RunState,
    services: Services,
  ) {
    this.journal = new Journal(parts, state);
    this.ledger = new RunLedger(parts.storage, state);
    this.queue = new WorkQueue(parts.storage, state.book);
    this.warden = new Warden(this.journal, this.ledger, services.egress.targets);
    this.crew = new Crew(this.journal, this.queue, this.ledger, this.warden);
  }

  obey(brief: Brief): void {
    this.roeId = brief.roeId;
    this.crew.agents = brief.agents;
    this.warden.obey(brief);
  }

  /** Says whether there is more to do now. A queued run waits to be woken. */
  async step(services: Services): Promise<boolean> {
    const { state, warden } = this;
    if (!warden.halt && (state.stage === "new" || state.stage === "queued")) await this.begin(services);
    if (!warden.halt && state.stage === "running") await this.work(services);
    if (warden.halt || (state.stage === "running" && state.phases.length === 0)) this.end(warden.halt);
    if (state.stage === "ending") await this.finish(services);
    return state.stage !== "queued";
  }

  /** Does nothing when the run is already ending. */
  end(reason: EndReason | null): void {
    const { state, journal } = this;
    if (state.stage === "ending" || state.stage === "ended") return;
    journal.checkpoint(() => {
      Object.assign(state, { stage: "ending", endReason: reason });
      if (state.kind !== "automatic" || (reason && reason !== "request_ceiling")) return;
      journal.record({ kind: "processing" });
      journal.emit({ type: "processing_vulnerabilities", data: { progress: state.progress } });
    });
  }

  private async begin(services: Services): Promise<void> {
    const { state, journal } = this;
    const started = await services.transaction((tx) => takeSlot(tx, state));
    const stage = started ? "running" : "queued";
    if (stage === state.stage) return;
    journal.checkpoint(() => {
      state.stage = stage;
      journal.emit({ type: started ? "ready" : "queued", data: { run_id: state.runId, pentest_id: state.pentestId } });
    });
  }

  private async work(services: Services): Promise<void> {
    const { state, crew, warden } = this;
    const deadline = Date.now() + STEP;
    for (let [phase] = state.phases; phase && !warden.halt && Date.now() < deadline; [phase] = state.phases) {
      if (!state.phaseOpen) crew.openPhase(phase);
      await this.workOn(phase, deadline, services);
      if (warden.halt) return;
      await this.drain(services);
      if (!this.queue.hasWaiting(phase)) crew.closePhase(phase);
    }
  }

  /** Keeps as many tasks going as the rules allow requests, and returns with none under way. */
  private async workOn(phase: Phase, deadline: number, services: Services): Promise<void> {
    const { log } = services;
    const active = new Set<Promise<unknown>>();
    let draining: Promise<void> | undefined;
    const hasRoom = (): boolean =>
      !this.warden.halt && Date.now() < deadline && active.size < this.warden.current().rules.maxConcurrency;
    try {
      for (;;) {
        for (let task: Promise<void> | undefined; hasRoom(); ) {
          task = this.crew.startTask(phase, log);
          if (!task) break;
          const tracked: Promise<unknown> = task.finally(() => active.delete(tracked));
          active.add(tracked);
        }
        if (active.size === 0) return;
        await settlesWithin(Promise.race(active), DRAIN_INTERVAL);
        if (draining || Date.now() - this.drainedAt < DRAIN_INTERVAL) continue;
        draining = this.drain(services)
          .catch((error) => log.warn("The run's outbox was not drained", { error }))
          .finally(() => {
            draining = undefined;
          });
      }
    } finally {
      await Promise.allSettled([...active, draining]);
    }
  }

  /** Hands Postgres what was owed when it was called. */
  private async drain(services: Services): Promise<void> {
    const { state, journal, ledger, roeId } = this;
    const leaseIsOld = Date.now() - this.drainedAt > LEASE / 4;
    const owed = { records: state.recorded, since: Date.now() };
    for (let round = 0; ; round++) {
      const records = journal.undrained();
      const entries = ledger.undrained();
      const behind =
        (records[0]?.number ?? Infinity) <= owed.records || (entries[0]?.at.getTime() ?? Infinity) <= owed.since;
      if (!behind && (round > 0 || !leaseIsOld)) return;
      this.drainedAt = Date.now();
      await services.transaction((tx) => recordProgress(tx, state, { records, entries, roeId }));
      journal.checkpoint(() => {
        ledger.markDrained(entries);
        journal.markDrained(records.at(-1)?.number ?? 0);
        for (const { record } of records) {
          if (record.kind !== "observed") continue;
          state.findings++;
          this.crew.narrate(record.agent.name, record.phase, describeObservation(record.observation));
        }
      });
    }
  }

  /** The terminal event comes last, so a client that has seen it finds everything in the record. */
  private async finish(services: Services): Promise<void> {
    const { state, journal } = this;
    await this.warden.stop(this.warden.halt ?? "cancelled");
    await this.drain(services);
    const lastPhase = state.phases.at(-1) ?? state.phase ?? 3;
    const receipt = { ...this.ledger.receipt(), tasksUnfinished: this.queue.unfinished(lastPhase) };
    const run = await services.transaction((tx) => finishRun(tx, state, state.endReason, receipt));
    journal.checkpoint(() => {
      if (run.status === "completed" && state.kind === "automatic") {
        state.progress = 100;
        journal.emit({ type: "vulnerabilities_complete", data: { count: state.findings } });
      }
      journal.emit(terminalEvent(run, state));
      state.stage = "ended";
    });
  }
}
