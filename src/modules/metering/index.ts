export { type Metered, reserve, settle } from "./actions.ts";
export { budgetOf, monthOf, purseOf } from "./purse.ts";
export { includedLeft } from "./rules.ts";
