import type { PageRoute } from "../../shell/route.ts";

export const ROUTES: PageRoute[] = [{ path: "/", load: () => import("./page.tsx") }];
