import { type Context, createContext, useContext } from "react";
import type { Item, Output } from "./index.ts";
import { type Stored, stored } from "./stored.ts";

export type Team = Item<"teams.list">;

export interface Session {
  user: Output<"auth.me">;
  service: Output<"service.describe">;
  teams: Team[];
  /** The team that is chosen in the sidebar. Lists show its records, and new records belong to it. */
  team: Team | undefined;
  /** Whether the user's role in `teamId`, by default the chosen team, allows this. The service checks again. */
  can(permission: string, teamId?: number | null): boolean;
}

export const chosenTeam: Stored<number> = stored("team");
export const SessionContext: Context<Session | undefined> = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("This page needs a login.");
  return session;
}
