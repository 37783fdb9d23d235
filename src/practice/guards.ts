import type { Next } from "hono";
import type { Customer } from "./customers.ts";
import type { ShopContext } from "./feature.ts";

export function tokenRefused(c: ShopContext): Response {
  return c.json({ error: "The token is missing, invalid or expired." }, 401, { "WWW-Authenticate": "Bearer" });
}

export async function customersOnly(c: ShopContext, next: Next): Promise<Response | undefined> {
  if (!c.var.customer) return c.req.path.startsWith("/api/") ? tokenRefused(c) : c.redirect("/login");
  await next();
  return undefined;
}

/** For a route behind `customersOnly`. */
export function customerOf(c: ShopContext): Customer {
  if (!c.var.customer) throw new Error("Nobody is signed in");
  return c.var.customer;
}
