export { policyOf } from "./queries.ts";
