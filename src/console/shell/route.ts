import type { ComponentType } from "react";

/** Each folder of `pages/` has a `routes.ts` that exports these as `ROUTES`. */
export interface PageRoute {
  /** Below `/console`. A parameter whose name ends in `Id` matches only digits. */
  path: string;
  /** `doorway` needs no login. `pentest` is a tab of the pentest that `:pentestId` names. */
  frame?: "doorway" | "pentest";
  load: () => Promise<{ default: ComponentType }>;
}
