import { and, eq } from "drizzle-orm";
import { z } from "zod";
import type { Account } from "../../core/caller.ts";
import type { Context } from "../../core/context.ts";
import { found } from "../../core/errors.ts";
import { Id } from "../../core/fields.ts";
import type { Database } from "../../db/database.ts";
import { members } from "../../db/schema/teams.ts";

export const TeamPath = z.object({ teamId: Id });

/** The caller's account in the team, which authentication has already loaded. */
export async function teamInPath({ caller }: Context, { teamId }: { teamId: number }): Promise<Account> {
  return found(
    caller.accounts.find((account) => account.kind === "team" && account.ownerId === teamId),
    "The team",
  );
}

export async function isMember(db: Database, teamId: number, userId: number): Promise<boolean> {
  return (await db.$count(members, and(eq(members.teamId, teamId), eq(members.userId, userId)))) > 0;
}
