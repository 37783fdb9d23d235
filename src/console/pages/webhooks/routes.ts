import type { PageRoute } from "../../shell/route.ts";

export const ROUTES: PageRoute[] = [
  { path: "/webhooks", load: () => import("./list.tsx") },
  { path: "/webhooks/:webhookId", load: () => import("./detail.tsx") },
];
