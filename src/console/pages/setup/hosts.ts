import { useSession } from "../../api/session.ts";

const PRIVATE =
  /^((127|10)(\.\d+){3}|(192\.168|172\.(1[6-9]|2\d|3[01]))(\.\d+){2}|\[(::1|f[cd][\da-f]{2}:.*)\]|[^.[]+|.+\.localhost)$/;

/** Whether a host is private on its face. Only activation can tell for a name that resolves to a private address. */
export function looksPrivate(host: string): boolean {
  return PRIVATE.test(host);
}

/** Whether a team, or with none the user, may test private hosts. */
export function usePrivateTargets(teamId: number | null | undefined): boolean {
  const { user, teams } = useSession();
  return teamId == null
    ? user.private_targets
    : teams.some(({ id, private_targets }) => id === teamId && private_targets);
}

/** An address as it was typed, less the spaces that a keyboard puts around its punctuation. */
export function tidyAddress(typed: string): string {
  return typed.trim().replace(/^[^?#]*/, (place) => place.replace(/\s*([.:/])\s*/g, "$1"));
}

/** The host of a typed address, to name a pentest by. */
export function hostIn(address: string): string {
  const bare = address.replace(/^[a-z]+:\/\//i, "");
  return URL.parse(`http://${bare}`)?.host ?? "Pentest";
}
