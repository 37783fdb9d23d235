import type { PageRoute } from "../../shell/route.ts";

export const ROUTES: PageRoute[] = [{ path: "/account", load: () => import("./account.tsx") }];
