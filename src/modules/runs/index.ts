export { ledgerKeyOf, storeLedger } from "./actions/archive-ledger.ts";
export { launch } from "./actions/launch.ts";
export { purgeLedgers } from "./actions/purge.ts";
export { cancelRetrial, queueRetrial } from "./actions/retrial.ts";
