import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createFiles } from "../../src/adapters/s3.ts";
import { randomHex } from "../../src/core/crypto.ts";
import type { Files } from "../../src/core/ports.ts";
import { startQStash } from "../../src/local/services/qstash.ts";
import { startRedis } from "../../src/local/services/redis.ts";
import { startS3 } from "../../src/local/services/s3.ts";
import { startRelay } from "../../src/relay/server.ts";
import { loopbackCertificate, receiverSettings } from "../support/certificate.ts";
import { type PrivateStack, spawnStack } from "../support/stack.ts";
import { createTestDatabase } from "../support/stack-database.ts";
import { ownRedisUrl } from "../support/stack-process.ts";
import { FakeStripe } from "../support/stripe.ts";
import { chance } from "./chance.ts";
import { FaultProxy } from "./proxy.ts";

/** As a 503 names them. */
export const SERVICES = ["database", "redis", "qstash", "storage", "relay"] as const;
export type Service = (typeof SERVICES)[number];

export interface Rig {
  stack: PrivateStack;
  proxies: Record<Service, FaultProxy>;
  stripe: FakeStripe;
  /** The bucket, with no proxy between. */
  files: Files;
  /** Resolves when the stack is not between a kill and its restart. */
  up: Promise<unknown>;
  crash(): Promise<void>;
}

async function owned<Server extends { close(): unknown }>(starting: Promise<Server>): Promise<Server> {
  const server = await starting;
  onTestFinished(async () => void (await server.close()));
  return server;
}

/** A stack whose five services outlive it, each behind a proxy. All of it ends with the current test. */
export async function startRig(seed: string): Promise<Rig> {
  const database = await createTestDatabase();
  if (!database) throw new Error("The fault run cuts the connection to a PostgreSQL server. Name one in DATABASE_URL.");
  onTestFinished(database.drop);
  const dir = await mkdtemp(join(tmpdir(), "sallyport-faults-"));
  onTestFinished(() => rm(dir, { recursive: true, force: true, maxRetries: 3 }));

  const [secret, nextKey] = [randomHex(32), randomHex(32)];
  const signing = { currentSigningKey: secret, nextSigningKey: nextKey };
  const redis = await owned(startRedis({ token: secret, redisUrl: ownRedisUrl() }));
  const queue = await owned(startQStash({ dir: join(dir, "queue"), token: secret, ...signing }));
  const s3 = await owned(startS3({ dir, bucket: "faults", accessKeyId: "faults", secretAccessKey: secret }));
  const relay = await owned(startRelay({ secret, host: "127.0.0.1", port: 0, ca: loopbackCertificate().cert }));
  const stripe = new FakeStripe();
  await owned(stripe.start().then(() => stripe));

  const random = chance(seed, "drops");
  const before = (url: string, dooms: (request: Buffer) => boolean = () => random() < 0.5) =>
    owned(new FaultProxy(() => url, dooms).start());
  // The answers that matter most are those to a commit, which a request reaches only if its earlier ones arrive.
  const writes = (request: Buffer) =>
    random() < (/commit\0/i.test(`${request}`) ? 0.5 : /insert into|update "/.test(`${request}`) ? 0.05 : 0);
  const proxies = {
    database: await before(database.url, writes),
    redis: await before(redis.url),
    qstash: await before(queue.url),
    storage: await before(s3.url),
    relay: await before(relay.url),
  };
  const nowhere = await before(queue.url);
  nowhere.cut("reset");

  const databaseUrl = Object.assign(new URL(database.url), { host: new URL(proxies.database.url).host });
  const bucket = { S3_BUCKET: "faults", S3_REGION: "auto", S3_ACCESS_KEY_ID: "faults", S3_SECRET_ACCESS_KEY: secret };
  const stack = await spawnStack({
    env: {
      ...receiverSettings(),
      ...stripe.settings,
      ...bucket,
      RATE_LIMIT_FACTOR: "1000",
      DATABASE_URL: databaseUrl.href,
      UPSTASH_REDIS_REST_URL: proxies.redis.url,
      UPSTASH_REDIS_REST_TOKEN: secret,
      QSTASH_URL: proxies.qstash.url,
      QSTASH_TOKEN: secret,
      QSTASH_CURRENT_SIGNING_KEY: secret,
      QSTASH_NEXT_SIGNING_KEY: nextKey,
      S3_ENDPOINT: proxies.storage.url,
      RELAY_URL: proxies.relay.url,
      RELAY_SECRET: secret,
    },
  });
  onTestFinished(() => stack.stop());
  queue.deliverTo(stack.settings.JOBS_URL!);

  const rig: Rig = {
    stack,
    proxies,
    stripe,
    files: createFiles({ ...bucket, S3_ENDPOINT: s3.url }),
    up: Promise.resolve(),
    async crash() {
      // The dead stack's ports are anyone's, so callbacks go to a port of ours that resets them.
      queue.deliverTo(nowhere.url);
      rig.up = stack.kill9().then(() => stack.restart());
      await rig.up;
      queue.deliverTo(stack.settings.JOBS_URL!);
    },
  };
  return rig;
}
