import { DurableObject, env } from "cloudflare:workers";
import { wire } from "../src/adapters/services.ts";
import { hostApp } from "../src/http/host.ts";
import { authenticate } from "../src/modules/accounts/index.ts";
import { STREAM_GROUPS } from "../src/modules/stream-routes.ts";

const servicesFor = wire("stream", env);

export class PentestRun extends DurableObject {}

export default hostApp({ kind: "stream", groups: STREAM_GROUPS, servicesFor, authenticate });
