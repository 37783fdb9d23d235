export { createOwner } from "./actions/create.ts";
export { tierInForce } from "./queries.ts";
export { claimQuota } from "./quotas.ts";
