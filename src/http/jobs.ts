import type { Context, Hono } from "hono";
import * as z from "zod";
import { parseJson, readBytes } from "../core/body.ts";
import type { Services } from "../core/context.ts";
import { ApiError, found, invalid } from "../core/errors.ts";
import { type Background, type Job, SWEEPS_PATH, type Sweep } from "../core/jobs.ts";
import { consume, outboxBackground } from "../core/outbox/consume.ts";
import { jobUrl } from "../core/outbox/tell.ts";
import { baseApp, type ServicesFor } from "./base.ts";
import type { Env } from "./env.ts";
import { expireIdempotencyKeys } from "./idempotency.ts";

const Callback = z.object({ id: z.uuid() });

async function signedBody(c: Context<Env>, url: string): Promise<Awaited<ReturnType<typeof readBytes>>> {
  const body = await readBytes(c.req.raw, 2 ** 20);
  const signature = c.req.header("upstash-signature") ?? "";
  const genuine = await c.var.services.scheduler.verify({ signature, url, body: new TextDecoder().decode(body) });
  if (!genuine) throw new ApiError("unauthenticated", "The callback's signature is not valid.");
  return body;
}

function callbackApp(jobs: Job[], sweeps: Sweep[], servicesFor: ServicesFor): Hono<Env> {
  const byName = new Map(jobs.map((job) => [job.name, job]));
  const app = baseApp(servicesFor, false);
  app.post(SWEEPS_PATH, async (c) => {
    const { services } = c.var;
    await signedBody(c, services.settings.JOBS_URL + SWEEPS_PATH);
    c.set("routeId", "sweeps");
    await runSweeps(services, sweeps);
    return c.json({ success: true, data: { done: true } });
  });
  return app.post("/jobs/:name", async (c) => {
    const { services } = c.var;
    const body = await signedBody(c, jobUrl(services.settings, c.req.param("name")));
    const job = found(byName.get(c.req.param("name")), "The job");
    c.set("routeId", job.name);
    const callback = Callback.safeParse(parseJson(body));
    if (!callback.success) throw invalid({ id: "must name a piece of work" });
    await consume(services, job, callback.data.id);
    return c.json({ success: true, data: { done: true } });
  });
}

async function runSweeps(services: Services, sweeps: Sweep[]): Promise<void> {
  for (const sweep of sweeps) {
    await sweep.run(services).catch((error) => services.log.error("A sweep failed", { sweep: sweep.name, error }));
  }
}

/** The jobs Worker: the scheduler's callbacks, and the cron. */
export function jobsHandler(modules: Background[], servicesFor: ServicesFor): ExportedHandler {
  const all = [outboxBackground(modules.flatMap((module) => module.listeners ?? [])), ...modules];
  const sweeps = [...all.flatMap((module) => module.sweeps ?? []), expireIdempotencyKeys];
  return {
    fetch: callbackApp(
      all.flatMap((module) => module.jobs ?? []),
      sweeps,
      servicesFor,
    ).fetch,
    scheduled: (_event, _env, lifetime) =>
      runSweeps(servicesFor(lifetime, { request_id: crypto.randomUUID() }), sweeps),
  };
}
