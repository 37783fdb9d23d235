import type { PageRoute } from "../../shell/route.ts";

export const ROUTES: PageRoute[] = [
  { path: "/tickets", load: () => import("./list.tsx") },
  { path: "/tickets/:ticketId", load: () => import("./ticket.tsx") },
];
