export { copyAccess } from "./actions/copy.ts";
export { accessOf } from "./queries.ts";
