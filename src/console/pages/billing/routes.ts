import type { PageRoute } from "../../shell/route.ts";

export const ROUTES: PageRoute[] = [{ path: "/billing", load: () => import("./page.tsx") }];
