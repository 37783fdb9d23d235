export { ledgerKeyOf, storeLedger } from "./actions/archive-ledger.ts";
export { launch } from "./actions/launch.ts";
export { purgeLedgers } from "./actions/purge.ts";
