export { policyOf, withDefaults } from "./queries.ts";
