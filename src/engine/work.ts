import type { Traffic } from "./traffic.ts";

export type Phase = 1 | 2 | 3;

/** Each tool belongs to one phase. An agent is given tools, and runs the tasks queued for them. */
export const TOOL_PHASES = {
  crawl: 1,
  read_site_files: 1,
  review_headers: 1,
  find_exposures: 2,
  review_sessions: 2,
  map_inputs: 2,
  test_injection: 3,
  test_client_side: 3,
  test_access: 3,
} as const satisfies Record<string, Phase>;

export type ToolId = keyof typeof TOOL_PHASES;

/** A short piece of a run, stored as JSON. A crash repeats it from its start. */
export interface Task {
  /** A run queues one task for each key, and ignores later ones. */
  key: string;
  tool: ToolId;
  /** What the task looks at, for people: shown in the stream and in provenance. */
  target: string;
  input: unknown;
  /** A run queues at most `limit` tasks of one group, such as pages of one shape. */
  group?: { name: string; limit: number };
}

/** Starts the key of the note that a task leaves when the target or the gate kept it from finishing. */
export const UNTESTED = "untested:";

export interface Note {
  key: string;
  value: unknown;
}

/** What finished tasks of this run wrote down. */
export interface Notebook {
  get(key: string): unknown;
  /** In key order. */
  list(prefix: string, limit: number): Note[];
}

export interface Workbench {
  traffic: Traffic;
  notebook: Notebook;
}

/** Stored in one transaction with the end of the task. */
export interface TaskResult {
  /** Further work, for this phase or a later one. */
  tasks: Task[];
  /** A later note replaces an earlier one of the same key. */
  notes: Note[];
  observations: Observation[];
}

/** One exchange as evidence: capped in size, with secrets masked. */
export interface Excerpt {
  /** The ledger entry. */
  seq: number;
  /** The request as HTTP text. */
  request: string;
  status: number | null;
  /** Status line, headers and the part of the body that matters. */
  response: string;
}

export interface Verdict {
  outcome: "present" | "absent" | "inconclusive";
  /** The rule that decides, in one sentence. */
  rule: string;
  /** What was seen this time. */
  rationale: string;
  probe: Excerpt | null;
  control: Excerpt | null;
}

/** A detector's candidate, with what the check's validator made of it. */
export interface Observation {
  checkId: string;
  title: string;
  description: string;
  /** The endpoint, without its query. A site-wide fault has the origin and `/`. */
  url: string;
  method: string;
  parameter: string | null;
  /** What tells one result of this check from another at the same endpoint when there is no parameter. */
  discriminator: string | null;
  steps: string[];
  /** All that the check's validator needs in order to run again, as JSON. Retests use it. */
  subject: unknown;
  verdict: Verdict;
}
