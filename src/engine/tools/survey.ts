import { GAP, type Gap, type Notebook, type Survey } from "../work.ts";

const MAX_LISTED = 100;

/** What a run's notes say of how much it saw. */
export function survey(notebook: Notebook): Survey {
  const names = (prefix: string): string[] =>
    notebook.list(prefix, MAX_LISTED).map(({ key }) => key.slice(prefix.length));
  return {
    gaps: notebook.list(GAP, MAX_LISTED).map(({ value }) => value as Gap),
    identities: names("identity:"),
    outsideHosts: names("outside:"),
  };
}
