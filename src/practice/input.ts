import { HTTPException } from "hono/http-exception";
import type { ShopContext } from "./feature.ts";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export async function jsonBody(c: ShopContext): Promise<Record<string, unknown>> {
  const body: unknown = await c.req.json().catch(() => undefined);
  if (isRecord(body)) return body;
  throw new HTTPException(400, { res: c.json({ error: "The body must be a JSON object." }, 400) });
}

export async function formField(c: ShopContext, name: string): Promise<string> {
  return String((await c.req.parseBody())[name] ?? "");
}

export async function hasFormToken(c: ShopContext): Promise<boolean> {
  return (await formField(c, "csrf_token")) === c.var.formToken;
}
