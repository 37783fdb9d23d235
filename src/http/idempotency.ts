import { and, eq, lt } from "drizzle-orm";
import type { MiddlewareHandler } from "hono";
import { readBytes } from "../core/body.ts";
import { canonicalJson, sha256 } from "../core/crypto.ts";
import { ApiError, invalid } from "../core/errors.ts";
import type { Sweep } from "../core/jobs.ts";
import type { Route } from "../core/route.ts";
import { DAY, fromNow, MINUTE } from "../core/time.ts";
import { idempotencyKeys } from "../db/schema/outbox.ts";
import type { Env, Exchange } from "./env.ts";

const PURPOSE = "idempotency";
/** A request that died at work frees its key after this long. */
const CLAIM_LIFETIME = 2 * MINUTE;
const ANSWER_LIFETIME = DAY;

/** What must be the same for a request to count as a repeat. */
async function contentOf(c: Exchange, route: Route): Promise<string> {
  const { pathname, search } = new URL(c.req.url);
  if (!route.upload) return canonicalJson([pathname, search, route.body ? await c.req.json() : null]);
  const body = Buffer.from(await readBytes(c.req.raw, route.upload.maxBytes));
  c.req.raw = new Request(c.req.raw, { body });
  // A client picks a new multipart boundary each time that it sends the same files.
  const boundary = /boundary="?([^";]+)/i.exec(c.req.header("content-type") ?? "")?.[1];
  const parts = [pathname, search];
  let start = 0;
  for (let end = boundary ? body.indexOf(boundary) : -1; boundary && end >= 0; end = body.indexOf(boundary, start)) {
    parts.push(sha256(body.subarray(start, end)));
    start = end + boundary.length;
  }
  return canonicalJson([...parts, sha256(body.subarray(start))]);
}

/** Replays the first successful answer to a request with the same `Idempotency-Key`. A refusal is not remembered. */
export function idempotent(route: Route): MiddlewareHandler<Env> {
  return async (c, next) => {
    const key = c.req.header("idempotency-key")?.trim();
    if (!key) return next();
    if (key.length > 255) throw invalid({ "Idempotency-Key": "must be at most 255 characters" });
    const { db, vault, log } = c.var.services;
    const userId = c.var.caller?.userId ?? 0;
    const table = idempotencyKeys;
    const row = and(eq(table.userId, userId), eq(table.route, route.id), eq(table.key, key));
    // An answer can hold a secret, so a narrower credential of the same user must not be given it.
    const reach = JSON.stringify(c.var.caller && [[...c.var.caller.permissions], c.var.caller.credential.teamIds]);
    const requestDigest = vault.digest(PURPOSE, `${reach}${await contentOf(c, route)}`);
    const claim = { requestDigest, answer: null, expiresAt: fromNow(CLAIM_LIFETIME) };

    const claimed = await db
      .insert(table)
      .values({ userId, route: route.id, key, ...claim })
      .onConflictDoUpdate({
        target: [table.userId, table.route, table.key],
        set: claim,
        setWhere: lt(table.expiresAt, new Date()),
      })
      .returning({ key: table.key });
    if (claimed.length === 0) {
      const [first] = await db.select().from(table).where(row);
      if (first && first.requestDigest !== requestDigest) {
        throw new ApiError("idempotency_key_reused", "This Idempotency-Key was already used for another request.");
      }
      if (!first?.answer) {
        const message = "The first request with this Idempotency-Key is still at work.";
        throw new ApiError("idempotency_in_progress", message, {}, { "Retry-After": "1" });
      }
      const headers = { "Content-Type": "application/json", "Idempotency-Replayed": "true" };
      return c.body(vault.open(PURPOSE, first.answer), route.status ?? 200, headers);
    }

    await next();
    const answer = c.res.ok && vault.seal(PURPOSE, await c.res.clone().text());
    const settle = answer
      ? db
          .update(table)
          .set({ answer, expiresAt: fromNow(ANSWER_LIFETIME) })
          .where(row)
      : db.delete(table).where(row);
    // The work is done, so the caller gets its answer even if it cannot be remembered.
    await settle.catch((error) => log.error("An idempotency key was not settled", { error }));
  };
}

export const expireIdempotencyKeys: Sweep = {
  name: "idempotency.expire",
  async run({ db }) {
    await db.delete(idempotencyKeys).where(lt(idempotencyKeys.expiresAt, new Date()));
  },
};
