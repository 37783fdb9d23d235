import type { Pentest } from "../pentest/context.ts";

export function isLive({ status }: Pick<Pentest, "status">): boolean {
  return ["queued", "running", "processing"].includes(status);
}

export function isFinished({ status }: Pentest): boolean {
  return ["completed", "failed", "killed", "archived"].includes(status);
}

/** Why its targets and agents cannot change now, if they cannot. */
export function whyFixed(pentest: Pentest): string | undefined {
  if (isFinished(pentest)) return "They are fixed once a pentest has finished, but a clone’s can change.";
  return isLive(pentest) ? "They cannot change while a run is live." : undefined;
}
