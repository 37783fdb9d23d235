export { connectModel, modelOfAgent } from "./queries.ts";
