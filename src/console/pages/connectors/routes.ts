import type { PageRoute } from "../../shell/route.ts";

export const ROUTES: PageRoute[] = [
  { path: "/connectors", load: () => import("./list.tsx") },
  { path: "/connectors/:integrationId", load: () => import("./detail.tsx") },
];
