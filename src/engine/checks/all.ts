import type { Check } from "./check.ts";
import { cleartextPassword } from "./cleartext-password.ts";
import { commandInjection } from "./command-injection.ts";
import { cookieFlagChecks } from "./cookie-flags.ts";
import { corsWithCredentials } from "./cors.ts";
import { crossIdentityRead } from "./cross-identity.ts";
import { csrf } from "./csrf.ts";
import { directoryListing } from "./directory-listing.ts";
import { exposedBackup } from "./exposed-backup.ts";
import { exposedFileChecks } from "./exposed-file.ts";
import { exposedSecret } from "./exposed-secret.ts";
import { graphqlIntrospection } from "./graphql-introspection.ts";
import { headerInjection } from "./header-injection.ts";
import { hostHeaderTrust } from "./host-header-trust.ts";
import { missingAuthentication } from "./missing-authentication.ts";
import { nosqlInjection } from "./nosql-injection.ts";
import { openRedirect } from "./open-redirect.ts";
import { pathTraversal } from "./path-traversal.ts";
import { reflectedXss } from "./reflected-xss.ts";
import { securityHeaderChecks } from "./security-headers.ts";
import { sqlInjection } from "./sql-injection.ts";
import { ssrf } from "./ssrf.ts";
import { stackTrace } from "./stack-trace.ts";
import { storedXss } from "./stored-xss.ts";
import { templateInjection } from "./template-injection.ts";
import { tlsChecks } from "./tls.ts";
import { unsignedJwt } from "./unsigned-jwt.ts";
import { vulnerableLibrary } from "./vulnerable-library.ts";

export const ALL_CHECKS: Check[] = [
  sqlInjection,
  commandInjection,
  headerInjection,
  hostHeaderTrust,
  nosqlInjection,
  ssrf,
  storedXss,
  templateInjection,
  pathTraversal,
  ...exposedFileChecks,
  exposedBackup,
  exposedSecret,
  directoryListing,
  stackTrace,
  graphqlIntrospection,
  vulnerableLibrary,
  ...tlsChecks,
  cleartextPassword,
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
