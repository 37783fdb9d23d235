export { ensureOperator } from "./actions/ensure-operator.ts";
export { authenticate } from "./authenticate.ts";
export { confirmPassword } from "./guards.ts";
