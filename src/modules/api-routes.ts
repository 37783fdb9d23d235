import type { RouteGroup } from "../core/route.ts";
import { domainRoutes } from "./engagement/routes/domains.ts";
import { roeRoutes } from "./engagement/routes/roe.ts";
import { findingRoutes } from "./findings/routes.ts";
import { pentestRoutes } from "./pentests/routes.ts";
import { reportRoutes } from "./reports/routes.ts";
import { runRoutes } from "./runs/routes.ts";
import { tokenRoutes } from "./tokens/routes.ts";

/** The REST API. */
export const API_GROUPS: RouteGroup[] = [
  // One line for each group.
  pentestRoutes,
  tokenRoutes,
  roeRoutes,
  domainRoutes,
  runRoutes,
  findingRoutes,
  reportRoutes,
];
