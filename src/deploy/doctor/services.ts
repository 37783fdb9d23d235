import { type Settings, soundSettings } from "../../core/settings.ts";
import { isPostgresUrl } from "../configuration.ts";
import type { Values } from "../env-file.ts";
import type { Check } from "./check.ts";
import { tryJira, tryMail, tryRelay, tryStripe, tryWorker } from "./peers.ts";
import { tryPostgres, tryQStash, tryRedis, trySchedule, tryStorage } from "./stores.ts";

type Name = keyof Settings;
type Trial = (settings: Settings, signal: AbortSignal) => Promise<string>;

/** One check for each service whose own settings are sound. The rest are not contacted. */
export function serviceChecks(values: Values): Check[] {
  const sound = soundSettings(values);
  if (!isPostgresUrl(sound.DATABASE_URL ?? "")) sound.DATABASE_URL = undefined;
  const check = (name: string, needs: Name[], trial: Trial): Check[] => {
    if (!needs.every((setting) => sound[setting])) return [];
    const mend = `Check ${needs.join(", ")}, and that the service is up.`;
    return [{ name, mend, run: (signal) => trial(sound as Settings, signal) }];
  };
  const worker = (name: string, url: "API_URL" | "STREAM_URL" | "JOBS_URL") =>
    check(name, [url], (settings, signal) => tryWorker(settings[url], signal));
  const database: Name[] = values.NEON_PROXY_URL ? ["DATABASE_URL", "NEON_PROXY_URL"] : ["DATABASE_URL"];

  return [
    check("postgres", database, (settings) => tryPostgres(settings, values)),
    check("redis", ["UPSTASH_REDIS_REST_URL", "UPSTASH_REDIS_REST_TOKEN"], tryRedis),
    check("qstash", ["QSTASH_URL", "QSTASH_TOKEN"], tryQStash),
    check("schedule", ["QSTASH_URL", "QSTASH_TOKEN", "JOBS_URL"], trySchedule),
    check("storage", ["S3_ENDPOINT", "S3_BUCKET", "S3_ACCESS_KEY_ID", "S3_SECRET_ACCESS_KEY"], tryStorage),
    check("mail", ["RESEND_BASE_URL", "RESEND_API_KEY"], tryMail),
    check("relay", ["RELAY_URL", "RELAY_SECRET"], tryRelay),
    check("stripe", ["STRIPE_BASE_URL", "STRIPE_SECRET_KEY"], tryStripe),
    check("jira", ["JIRA_BASE_URL", "JIRA_EMAIL", "JIRA_API_TOKEN", "JIRA_PROJECT_KEY"], tryJira),
    worker("api", "API_URL"),
    worker("stream", "STREAM_URL"),
    worker("jobs", "JOBS_URL"),
  ].flat();
}
