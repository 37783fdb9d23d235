import type { Background } from "../core/jobs.ts";

/** The jobs Worker. */
export const BACKGROUND: Background[] = [
  // One line for each module.
];
