import type { Check } from "./check.ts";
import { cookieFlagChecks } from "./cookie-flags.ts";
import { corsWithCredentials } from "./cors.ts";
import { crossIdentityRead } from "./cross-identity.ts";
import { csrf } from "./csrf.ts";
import { exposedFileChecks } from "./exposed-file.ts";
import { missingAuthentication } from "./missing-authentication.ts";
import { openRedirect } from "./open-redirect.ts";
import { pathTraversal } from "./path-traversal.ts";
import { reflectedXss } from "./reflected-xss.ts";
import { securityHeaderChecks } from "./security-headers.ts";
import { sqlInjection } from "./sql-injection.ts";
import { unsignedJwt } from "./unsigned-jwt.ts";

export const ALL_CHECKS: Check[] = [
  sqlInjection,
  pathTraversal,
  ...exposedFileChecks,
  reflectedXss,
  openRedirect,
  unsignedJwt,
  missingAuthentication,
  crossIdentityRead,
  csrf,
  corsWithCredentials,
  ...securityHeaderChecks,
  ...cookieFlagChecks,
];
