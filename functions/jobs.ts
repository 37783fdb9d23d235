import { env } from "cloudflare:workers";
import { wire } from "../src/adapters/services.ts";
import { jobsHandler } from "../src/http/jobs.ts";
import { BACKGROUND } from "../src/modules/background.ts";

export default jobsHandler(BACKGROUND, wire("jobs", env));
