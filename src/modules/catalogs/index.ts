export { attackName, cweName } from "./names.ts";
