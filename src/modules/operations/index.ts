export { type AgentBrief, closeOperations, openOperations, operationsOfRun } from "./of-runs.ts";
