export { changePlan } from "./actions/change-plan.ts";
export { claimTeamTrial } from "./actions/claim-team-trial.ts";
export { createOwner } from "./actions/create.ts";
export { deleteOwners } from "./actions/delete.ts";
export { setPrivateTargets } from "./actions/set-private-targets.ts";
export { updateTier } from "./actions/update-tier.ts";
export { tierInForce } from "./queries.ts";
export { claimQuota } from "./quotas.ts";
