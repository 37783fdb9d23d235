export { launch } from "./actions/launch.ts";
