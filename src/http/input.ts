import { zValidator } from "@hono/zod-validator";
import type { MiddlewareHandler } from "hono";
import * as z from "zod";
import { assertStorable, parseJson, readBytes } from "../core/body.ts";
import { invalid, notFound } from "../core/errors.ts";
import type { Env } from "./env.ts";

const MAX_JSON_BYTES = 2 ** 20;
const MAX_FAULTS = 20;

z.config({
  customError: (issue) => (issue.code === "invalid_type" && issue.input === undefined ? "is required" : undefined),
});

function refuse(whole: string, issues: z.core.$ZodIssue[]): never {
  const fields = new Map<string, string>();
  for (const issue of issues.slice(0, MAX_FAULTS)) {
    if (issue.code === "unrecognized_keys") {
      for (const key of issue.keys.slice(0, MAX_FAULTS))
        fields.set([...issue.path, key].join("."), "is not a known field");
      continue;
    }
    const field = issue.path.join(".") || whole;
    if (!fields.has(field)) fields.set(field, issue.message);
  }
  throw invalid(Object.fromEntries(fields));
}

export function readParams(schema: z.ZodType): MiddlewareHandler<Env> {
  return zValidator("param", schema, (result, c) => {
    if (!result.success || /%00/.test(c.req.url.split("?")[0] ?? "")) throw notFound("What this path names");
    (c as Parameters<MiddlewareHandler<Env>>[0]).set("params", result.data);
  });
}

export function readQuery(schema: z.ZodType): MiddlewareHandler<Env> {
  // A form sends a field that was left empty as `name=`, which means "not given".
  const given = z.preprocess((query) => {
    const entries = Object.entries(query as Record<string, string | string[]>);
    for (const [, value] of entries) assertStorable(String(value));
    return Object.fromEntries(entries.filter(([, value]) => value !== ""));
  }, schema);
  return zValidator("query", given, (result) => (result.success ? undefined : refuse("query", result.error.issues)));
}

export function readJsonBody(schema: z.ZodType): MiddlewareHandler<Env>[] {
  // Hono's validator sees `{}` unless the type says JSON, and sets no limit on size or depth.
  const normalise: MiddlewareHandler<Env> = async (c, next) => {
    const { url, method, signal } = c.req.raw;
    const body = JSON.stringify(parseJson(await readBytes(c.req.raw, MAX_JSON_BYTES)));
    const headers = new Headers(c.req.raw.headers);
    headers.set("content-type", "application/json");
    headers.delete("content-length");
    c.req.raw = new Request(url, { method, headers, body, signal });
    await next();
  };
  return [
    normalise,
    zValidator("json", schema, (result) => (result.success ? undefined : refuse("body", result.error.issues))),
  ];
}
