import type { PageRoute } from "../../shell/route.ts";

export const ROUTES: PageRoute[] = [{ path: "/agents", load: () => import("./list.tsx") }];
