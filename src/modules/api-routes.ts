import type { RouteGroup } from "../core/route.ts";

/** The REST API. */
export const API_GROUPS: RouteGroup[] = [
  // One line for each group.
];
