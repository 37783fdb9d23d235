import type { Services } from "./context.ts";
import { ApiError } from "./errors.ts";
import { ServiceDown } from "./ports.ts";
import { BUCKETS, type BucketName } from "./rate-limits.ts";
import { SECOND } from "./time.ts";

/** Counts a request against a bucket and gives its `RateLimit-*` headers, or throws 429. */
export async function throttle(services: Services, name: BucketName, subject: string): Promise<Record<string, string>> {
  const bucket = BUCKETS[name];
  const limit = Math.max(1, Math.round(bucket.limit * services.settings.RATE_LIMIT_FACTOR));
  const allowance = await services.limiter
    .take({ bucket: name, limit, windowSeconds: bucket.windowSeconds }, subject)
    .catch((error) => {
      if ("strict" in bucket || !(error instanceof ServiceDown)) throw error;
      services.log.warn("A request went uncounted", { bucket: name, error });
      return null;
    });
  if (!allowance) return {};
  const reset = String(Math.max(1, Math.ceil((allowance.resetAt - Date.now()) / SECOND)));
  const headers = {
    "RateLimit-Limit": String(limit),
    "RateLimit-Remaining": String(Math.max(0, allowance.remaining)),
    "RateLimit-Reset": reset,
  };
  if (allowance.allowed) return headers;
  const message = `Too many requests: the limit is ${limit} in ${bucket.windowSeconds} seconds. Try again in ${reset}.`;
  throw new ApiError("rate_limited", message, { bucket: name }, { ...headers, "Retry-After": reset });
}

/** The client's address, as Cloudflare reports it. */
export function addressOf(request: Request): string {
  return request.headers.get("cf-connecting-ip") ?? "unknown";
}
