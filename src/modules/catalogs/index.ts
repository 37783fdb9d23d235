export { attackName, cweName, withLoadedNames } from "./names.ts";
