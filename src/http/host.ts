import type { Hono } from "hono";
import { cors } from "hono/cors";
import { ApiError } from "../core/errors.ts";
import type { Route, RouteGroup } from "../core/route.ts";
import { API_PREFIX } from "../core/version.ts";
import { baseApp, type ServicesFor } from "./base.ts";
import type { Authenticate, Env } from "./env.ts";
import { groupApp, honoPath } from "./group.ts";

interface Host {
  kind: "api" | "stream";
  groups: RouteGroup[];
  /** Served at the root as well, where people and probes look first. */
  rootGroups?: RouteGroup[];
  servicesFor: ServicesFor;
  authenticate: Authenticate;
}

function refuseOtherMethods(app: Hono<Env>, prefix: string, routes: Route[]): void {
  const methods = new Map<string, string[]>();
  for (const route of routes) {
    const named = route.method === "get" ? ["GET", "HEAD"] : [route.method.toUpperCase()];
    methods.set(honoPath(route), [...(methods.get(honoPath(route)) ?? []), ...named]);
  }
  for (const [path, allowed] of methods) {
    app.all(prefix + path, (c) => {
      const message = `This route does not take ${c.req.method}. It takes ${allowed.join(", ")}.`;
      throw new ApiError("method_not_allowed", message, {}, { Allow: allowed.join(", ") });
    });
  }
}

/** The app of one public host, from its route declarations. */
export function hostApp({ kind, groups, rootGroups = [], servicesFor, authenticate }: Host): Hono<Env> {
  const app = baseApp(servicesFor, kind === "stream");
  // Credentials travel in headers and never in cookies, so another origin gains nothing by calling.
  app.use(cors({ exposeHeaders: ["*"], maxAge: 7200, allowMethods: ["GET", "POST", "PUT", "PATCH", "DELETE"] }));
  for (const [prefix, mounted] of [
    [kind === "api" ? API_PREFIX : "", groups],
    ["", rootGroups],
  ] as const) {
    for (const group of mounted) app.route(prefix || "/", groupApp(group, authenticate));
    refuseOtherMethods(
      app,
      prefix,
      mounted.flatMap((group) => group.routes),
    );
  }
  return app;
}
