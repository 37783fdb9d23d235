import type { RouteGroup } from "../core/route.ts";
import { domainRoutes } from "./engagement/routes/domains.ts";
import { roeRoutes } from "./engagement/routes/roe.ts";
import { pentestRoutes } from "./pentests/routes.ts";

/** The REST API. */
export const API_GROUPS: RouteGroup[] = [
  // One line for each group.
  pentestRoutes,
  roeRoutes,
  domainRoutes,
];
