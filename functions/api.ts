import { env } from "cloudflare:workers";
import { wire } from "../src/adapters/services.ts";
import { hostApp } from "../src/http/host.ts";
import { type Assets, pagesApp } from "../src/http/pages.ts";
import { referenceRoutes } from "../src/http/reference.ts";
import { authenticate } from "../src/modules/accounts/index.ts";
import { API_GROUPS } from "../src/modules/api-routes.ts";
import { withLoadedNames } from "../src/modules/catalogs/index.ts";
import { STREAM_GROUPS } from "../src/modules/stream-routes.ts";

const { ASSETS } = env as { ASSETS: Assets };
const reference = referenceRoutes({ api: API_GROUPS, stream: STREAM_GROUPS }, ASSETS);

export default hostApp({
  kind: "api",
  groups: [...withLoadedNames(API_GROUPS), reference],
  rootGroups: [reference],
  servicesFor: wire("api", env),
  authenticate,
}).route("/", pagesApp(ASSETS));
