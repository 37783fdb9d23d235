import type { PageRoute } from "../../shell/route.ts";

export const ROUTES: PageRoute[] = [{ path: "/tokens", load: () => import("./list.tsx") }];
