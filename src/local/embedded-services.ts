import { join } from "node:path";
import type { Secrets } from "./secrets.ts";
import { startMailCatcher } from "./services/mail.ts";
import { type QStash, startQStash } from "./services/qstash.ts";
import { startRedis } from "./services/redis.ts";
import { startS3 } from "./services/s3.ts";

export interface EmbeddedServices {
  settings: Record<string, string>;
  mail?: Awaited<ReturnType<typeof startMailCatcher>>;
  queue?: QStash;
}

/** Waits for a server to start, and has the stack close it later and keep targets away from its port. */
export type Own = <Server extends { url: string; close(): unknown }>(starting: Promise<Server>) => Promise<Server>;

/** Starts a stand-in for each outside service that `env` does not name, and returns the settings that reach them. */
export async function startEmbeddedServices(
  dataDir: string,
  env: Record<string, string | undefined>,
  secrets: Secrets,
  own: Own,
): Promise<EmbeddedServices> {
  const settings: Record<string, string> = {};
  const services: EmbeddedServices = { settings };
  const setting = (name: string, fallback: string): string => {
    settings[name] = env[name] || fallback;
    return settings[name];
  };

  if (!env.UPSTASH_REDIS_REST_URL) {
    const token = setting("UPSTASH_REDIS_REST_TOKEN", secrets.redisToken);
    const redis = await own(startRedis({ token, redisUrl: env.REDIS_URL || undefined }));
    settings.UPSTASH_REDIS_REST_URL = redis.url;
  }
  if (!env.QSTASH_URL) {
    services.queue = await own(
      startQStash({
        dir: join(dataDir, "queue"),
        token: setting("QSTASH_TOKEN", secrets.qstashToken),
        currentSigningKey: setting("QSTASH_CURRENT_SIGNING_KEY", secrets.qstashCurrentSigningKey),
        nextSigningKey: setting("QSTASH_NEXT_SIGNING_KEY", secrets.qstashNextSigningKey),
      }),
    );
    settings.QSTASH_URL = services.queue.url;
  }
  if (!env.S3_ENDPOINT) {
    const s3 = await own(
      startS3({
        dir: join(dataDir, "files"),
        bucket: setting("S3_BUCKET", "sallyport"),
        accessKeyId: setting("S3_ACCESS_KEY_ID", secrets.s3AccessKeyId),
        secretAccessKey: setting("S3_SECRET_ACCESS_KEY", secrets.s3SecretAccessKey),
      }),
    );
    settings.S3_ENDPOINT = s3.url;
  }
  if (!env.RESEND_API_KEY && !env.RESEND_BASE_URL) {
    const apiKey = setting("RESEND_API_KEY", secrets.mailApiKey);
    services.mail = await own(startMailCatcher({ dir: join(dataDir, "mail"), apiKey }));
    settings.RESEND_BASE_URL = services.mail.url;
  }
  return services;
}
