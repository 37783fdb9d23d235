// Plain data, so that the api Worker can read it without loading a parser.
import { ACCESS_CHECKS } from "./catalog/access.ts";
import { EXPOSURE_CHECKS } from "./catalog/exposure.ts";
import type { CheckInfo } from "./catalog/info.ts";
import { INJECTION_CHECKS } from "./catalog/injection.ts";

export type { CheckInfo };

const TABLE = [...INJECTION_CHECKS, ...ACCESS_CHECKS, ...EXPOSURE_CHECKS];

export type CheckId = (typeof TABLE)[number]["id"];

export const CHECKS: readonly CheckInfo[] = TABLE;

export function findCheck(id: string): CheckInfo | undefined {
  return CHECKS.find((check) => check.id === id);
}
