import { useMemo } from "react";
import { type Output, useApi } from "../../api/index.ts";
import { useSession } from "../../api/session.ts";

type Feature = Output<"tiers.list">["team"][number]["features"][number];

/** The team or the user that some findings belong to. */
export interface Owner {
  can(permission: string): boolean;
  /** Undefined until the plans are known. */
  has(feature: Feature): boolean | undefined;
  assigns: boolean;
  /** The team's members' names, by user id. */
  members: Map<number, string>;
}

export function useOwner(teamId: number | null): Owner {
  const { user, teams, can } = useSession();
  const tiers = useApi("tiers.list", {}, { staleTime: 300_000 }).data;
  const listed = useApi(
    "teams.listMembers",
    { teamId: teamId ?? 0, query: { per_page: 100 } },
    { enabled: teamId !== null && can("teams:read", teamId), staleTime: 300_000 },
  ).data;
  const members = useMemo(() => new Map(listed?.items.map(({ user_id, username }) => [user_id, username])), [listed]);
  const tierId = teamId === null ? user.tier_id : teams.find(({ id }) => id === teamId)?.tier_id;
  const has: Owner["has"] = (feature) =>
    tiers &&
    [...tiers.individual, ...tiers.team].some(({ id, features }) => id === tierId && features.includes(feature));
  return {
    can: (permission) => can(permission, teamId),
    has,
    assigns: teamId !== null && Boolean(has("assignment")),
    members,
  };
}

export function assigneeName(id: number | null, members: Owner["members"], userId: number): string | undefined {
  if (id === null) return undefined;
  return id === userId ? "You" : (members.get(id) ?? "A teammate");
}
