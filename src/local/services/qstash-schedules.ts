import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Refusal } from "../http.ts";
import { openJournal } from "./journal.ts";
import { type Publication, readPublication } from "./qstash-publish.ts";

interface Schedule extends Publication {
  scheduleId: string;
  cron: string;
  createdAt: number;
}

interface Schedules {
  /** Creates a schedule, or overwrites the one with the same id. */
  put(publication: Publication): { scheduleId: string };
  describe(id: string): object;
  stop(): void;
}

const MINUTE_MS = 60_000;
const EVERY_FEW_MINUTES = /^\*(?:\/([1-9]\d?))? \* \* \* \*$/;

/** QStash's schedules, for the only kind of cron that Sallyport registers: every so many minutes. */
export function openSchedules(dir: string, publish: (publication: Publication) => unknown): Schedules {
  const schedules = new Map<string, Schedule>();
  const keep = (schedule: Schedule) => schedules.set(schedule.scheduleId, schedule);
  const journal = openJournal(join(dir, "schedules.jsonl"), keep);

  const timer = setInterval(() => {
    for (const schedule of schedules.values()) {
      const step = Number(EVERY_FEW_MINUTES.exec(schedule.cron)?.[1] ?? 1);
      try {
        if (new Date().getUTCMinutes() % step === 0) publish(schedule);
      } catch (error) {
        console.error(`The schedule ${schedule.scheduleId} could not fire: ${(error as Error).message}`);
      }
    }
  }, MINUTE_MS).unref();

  return {
    put({ headers: { authorization: _token, ...headers }, ...rest }) {
      const { "upstash-cron": cron = "", "upstash-schedule-id": scheduleId = `scd_${randomUUID()}` } = headers;
      if (!EVERY_FEW_MINUTES.test(cron)) throw new Refusal(400, "invalid cron: only */N * * * * is supported");
      if (!/^[\w.-]+$/.test(scheduleId)) throw new Refusal(400, "invalid schedule id");
      const schedule = { ...rest, headers, scheduleId, cron, createdAt: Date.now() };
      readPublication(schedule);
      journal.append([schedule]);
      keep(schedule);
      return { scheduleId };
    },
    describe(id) {
      const schedule = schedules.get(id);
      if (!schedule) throw new Refusal(404, "schedule not found");
      const { headers: _headers, ...shown } = schedule;
      return { ...shown, isPaused: false };
    },
    stop: () => clearInterval(timer),
  };
}
