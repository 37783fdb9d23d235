export { activateVersion } from "./actions/activate.ts";
export { copyTerms } from "./actions/copy-terms.ts";
export { presentRoe } from "./present.ts";
export { versionsOf } from "./queries.ts";
export { Roe } from "./schemas.ts";
