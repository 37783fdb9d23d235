import type { Background } from "../core/jobs.ts";
import { runBackground } from "./runs/jobs.ts";

/** The jobs Worker. */
export const BACKGROUND: Background[] = [
  // One line for each module.
  runBackground,
];
