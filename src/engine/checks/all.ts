import type { Check } from "./check.ts";
import { cookieFlagChecks } from "./cookie-flags.ts";
import { exposedFileChecks } from "./exposed-file.ts";
import { openRedirect } from "./open-redirect.ts";
import { pathTraversal } from "./path-traversal.ts";
import { reflectedXss } from "./reflected-xss.ts";
import { securityHeaderChecks } from "./security-headers.ts";
import { sqlInjection } from "./sql-injection.ts";

export const ALL_CHECKS: Check[] = [
  sqlInjection,
  pathTraversal,
  ...exposedFileChecks,
  reflectedXss,
  openRedirect,
  ...securityHeaderChecks,
  ...cookieFlagChecks,
];
