import type { RouteGroup } from "../core/route.ts";
import { processingRoutes } from "./execution/processing-routes.ts";
import { executionRoutes } from "./execution/routes.ts";
import { reportStreamRoutes } from "./reports/routes.ts";
import { runStreamRoutes } from "./runs/stream-routes.ts";

/** The streaming backend. The api Worker reads this list too, for OpenAPI, so handlers load heavy libraries lazily. */
export const STREAM_GROUPS: RouteGroup[] = [
  // One line for each group.
  executionRoutes,
  runStreamRoutes,
  reportStreamRoutes,
  processingRoutes,
];
