import { SWEEPS_PATH } from "../core/jobs.ts";
import type { Settings } from "../core/settings.ts";
import { call, expectStatus } from "./call.ts";

type Access = Pick<Settings, "QSTASH_URL" | "QSTASH_TOKEN" | "JOBS_URL">;
export type ScheduleState = "missing" | "out of date" | "paused" | "registered";

export const SCHEDULE_ID = "sallyport-sweeps";
/** 288 messages a day. Cloudflare's cron is the clock that ticks every minute. */
const CRON = "*/5 * * * *";

export async function scheduleState(access: Access, signal: AbortSignal): Promise<ScheduleState> {
  const answer = await call(`${access.QSTASH_URL}/v2/schedules/${SCHEDULE_ID}`, { token: access.QSTASH_TOKEN, signal });
  if (answer.status === 404) return "missing";
  const { cron, destination, isPaused } = expectStatus(answer, 200);
  if (cron !== CRON || destination !== access.JOBS_URL + SWEEPS_PATH) return "out of date";
  return isPaused ? "paused" : "registered";
}

/** The fixed id makes QStash overwrite the schedule. A missed tick needs no retry, since another follows. */
export async function registerSchedule(access: Access, signal: AbortSignal): Promise<void> {
  const answer = await call(`${access.QSTASH_URL}/v2/schedules/${access.JOBS_URL}${SWEEPS_PATH}`, {
    token: access.QSTASH_TOKEN,
    headers: { "upstash-cron": CRON, "upstash-schedule-id": SCHEDULE_ID, "upstash-retries": "0" },
    body: "{}",
    signal,
  });
  if (answer.status !== 201) expectStatus(answer, 200);
}
