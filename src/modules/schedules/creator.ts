import { and, eq } from "drizzle-orm";
import { ApiError } from "../../core/errors.ts";
import type { Permission } from "../../core/permissions.ts";
import { permissionsOfRole } from "../../core/roles.ts";
import type { Database } from "../../db/database.ts";
import { users } from "../../db/schema/accounts.ts";
import { owners } from "../../db/schema/owners.ts";
import { members, roles } from "../../db/schema/teams.ts";

/** The user for whom a schedule acts, if that user may do all this for the owner today. */
export async function authorizeCreator(
  db: Database,
  { ownerId, createdBy }: { ownerId: number; createdBy: number },
  needed: readonly Permission[],
): Promise<{ userId: number; username: string }> {
  const [row] = await db
    .select({ username: users.username, verifiedAt: users.emailVerifiedAt, billing: owners.billingStatus, role: roles })
    .from(users)
    .innerJoin(owners, eq(owners.id, ownerId))
    .leftJoin(members, and(eq(members.teamId, owners.id), eq(members.userId, users.id)))
    .leftJoin(roles, eq(roles.id, members.roleId))
    .where(eq(users.id, createdBy));
  if (!row || (ownerId !== createdBy && !row.role))
    throw new ApiError("permission_denied", "The schedule's creator is no longer in the team. Make a new schedule.");
  const { username, role } = row;
  const missing = role && needed.find((permission) => !permissionsOfRole(role).includes(permission));
  if (missing)
    throw new ApiError("permission_denied", `${username} made the schedule, and their role does not allow ${missing}.`);
  if (!row.verifiedAt)
    throw new ApiError("email_unverified", `${username} made the schedule, and their email address is not verified.`);
  if (row.billing === "suspended")
    throw new ApiError("account_suspended", "The team is suspended until its billing is reactivated.");
  return { userId: createdBy, username };
}
