import type { PageRoute } from "../../shell/route.ts";

export const ROUTES: PageRoute[] = ["/operator", "/operator/:tab"].map((path) => ({
  path,
  load: () => import("./page.tsx"),
}));
