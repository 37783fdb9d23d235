import type { PageRoute } from "../../shell/route.ts";

export const ROUTES: PageRoute[] = [
  { path: "/pentests", load: () => import("./list.tsx") },
  { path: "/pentests/new", load: () => import("./start/target.tsx") },
  { path: "/pentests/:pentestId/setup", load: () => import("./start/setup.tsx") },
  { path: "/pentests/:pentestId/scope", frame: "pentest", load: () => import("./scope/scope.tsx") },
  { path: "/pentests/:pentestId/settings", frame: "pentest", load: () => import("./settings/settings.tsx") },
  { path: "/domains", load: () => import("./domains/list.tsx") },
  { path: "/schedules", load: () => import("./schedules/list.tsx") },
];
