export { presentRoe } from "./present.ts";
