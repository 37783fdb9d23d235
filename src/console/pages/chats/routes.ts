import type { PageRoute } from "../../shell/route.ts";

export const ROUTES: PageRoute[] = [
  { path: "/chats", load: () => import("./list.tsx") },
  { path: "/chats/:chatId", load: () => import("./chat.tsx") },
];
