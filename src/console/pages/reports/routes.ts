import type { PageRoute } from "../../shell/route.ts";

export const ROUTES: PageRoute[] = [
  { path: "/pentests/:pentestId/reports", frame: "pentest", load: () => import("./list.tsx") },
  { path: "/report-settings", load: () => import("./settings.tsx") },
];
