export { coverageGaps, GAP_KINDS } from "./gaps.ts";
