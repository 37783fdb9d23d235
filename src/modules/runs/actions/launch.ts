import { and, eq, sql } from "drizzle-orm";
import type { Services, Transaction } from "../../../core/context.ts";
import { ApiError } from "../../../core/errors.ts";
import { fromNow, SECOND } from "../../../core/time.ts";
import { one } from "../../../db/database.ts";
import { roes } from "../../../db/schema/engagement.ts";
import { type PentestRow, pentestAgents } from "../../../db/schema/pentests.ts";
import { type RunRow, runs } from "../../../db/schema/runs.ts";
import type { Phase } from "../../../engine/work.ts";
import { isFinished, lockPentest, updateProgress } from "../../pentests/index.ts";
import { wakeRun } from "../job-kinds.ts";
import { liveRunOf, switchedOff } from "../queries.ts";
import { isTest } from "../rules.ts";

const MIN_AGENTS = 3;

interface Launch {
  prompt: string;
  startedBy: number;
  /** The one phase to run, or null for all that are left. */
  phase: Phase | null;
}

export function runInProgress({ id, kind }: RunRow): ApiError {
  const message = `This pentest has a ${isTest(kind) ? "test" : kind} in progress (run ${id}). Let it end, or cancel it, first.`;
  return new ApiError("run_in_progress", message, { run_id: id, kind });
}

export async function assertNotKilled(tx: Transaction, pentest: PentestRow): Promise<void> {
  if (pentest.killRequestedAt || pentest.status === "killed") {
    throw new ApiError("kill_switch_active", "This pentest's kill switch is active, and that is final.");
  }
  const { rows } = await tx.db.execute<{ off: boolean }>(sql`select ${switchedOff(pentest.ownerId)} as off`);
  if (rows[0]?.off)
    throw new ApiError("kill_switch_active", "A kill switch is active, so no run can start until it is lifted.");
}

export async function activeRoeId(tx: Transaction, pentestId: number): Promise<number> {
  const [roe] = await tx.db
    .select({ id: roes.id })
    .from(roes)
    .where(and(eq(roes.pentestId, pentestId), eq(roes.status, "active")));
  if (roe) return roe.id;
  throw new ApiError("no_active_roe", "No run can start without active Rules of Engagement.");
}

async function assertReady(tx: Transaction, pentest: PentestRow, phase: Phase | null): Promise<void> {
  const next = (pentest.currentPhase ?? 1) + (pentest.status === "phase_completed" ? 1 : 0);
  if (phase !== null && phase > next) {
    throw new ApiError("invalid_state", `Phase ${next} must be completed before phase ${phase}.`, {
      next_phase_id: next,
    });
  }
  const provided = await tx.db.$count(
    pentestAgents,
    and(eq(pentestAgents.pentestId, pentest.id), eq(pentestAgents.phaseId, 1)),
  );
  if ((phase ?? next) === 1 && provided < MIN_AGENTS) {
    const details = { phase_id: 1, min_agents: MIN_AGENTS, provided };
    throw new ApiError("too_few_agents", `Phase 1 needs at least ${MIN_AGENTS} agents, and has ${provided}.`, details);
  }
}

/** Starts a run, or finds the one in progress. Any doubt refuses it. */
export async function launch(
  ctx: Services,
  pentestId: number,
  input: Launch,
): Promise<{ run: RunRow; fresh: boolean }> {
  const launched = await ctx.transaction(async (tx) => {
    const pentest = await lockPentest(tx, pentestId);
    await assertNotKilled(tx, pentest);
    if (isFinished(pentest.status)) {
      throw new ApiError("invalid_state", `This pentest is ${pentest.status}. Clone it to test again.`);
    }
    const roeId = await activeRoeId(tx, pentestId);
    const live = await liveRunOf(tx.db, pentestId);
    if (live && !isTest(live.kind)) throw runInProgress(live);
    if (live) return { run: live, fresh: false };

    await assertReady(tx, pentest, input.phase);
    const values = { pentestId, roeId, ownerId: pentest.ownerId, startedBy: input.startedBy, prompt: input.prompt };
    const kind = input.phase ? "guided" : "automatic";
    const run = one(
      await tx.db
        .insert(runs)
        .values({ ...values, kind, phaseId: input.phase })
        .returning(),
    );
    await updateProgress(tx, pentestId, { status: "queued" });
    tx.enqueue(wakeRun, { pentestId }, fromNow(3 * SECOND));
    return { run, fresh: true };
  });
  await ctx.runs.wake(pentestId);
  return launched;
}
