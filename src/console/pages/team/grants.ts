import type { Item } from "../../api/index.ts";
import type { Team } from "../../api/session.ts";
import type { Option } from "../../ui/fields.tsx";
import { words } from "../../ui/format.ts";

export type Role = Item<"roles.list">;

export interface TeamProps {
  team: Team;
  roles: Role[];
}

function isOwnerRole({ built_in, name }: Role): boolean {
  return built_in && name === "owner";
}

/** Whether the user may give this role, change it, or take it away: that needs every permission in it. */
export function manages({ permissions }: Team, role: Role | undefined): boolean {
  return Boolean(
    role && !isOwnerRole(role) && ["teams:write", ...role.permissions].every((name) => permissions.includes(name)),
  );
}

export function grantable({ team, roles }: TeamProps): Option[] {
  return roles.filter((role) => manages(team, role)).map(({ id, name }) => ({ value: id, label: words(name) }));
}

export function isSuspended(team: Team): boolean {
  return team.billing_status === "suspended";
}
