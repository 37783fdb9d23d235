import type { PageRoute } from "../../shell/route.ts";

export const ROUTES: PageRoute[] = [{ path: "/policies", load: () => import("./page.tsx") }];
