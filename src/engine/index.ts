export { CHECKS, findCheck } from "./checks/catalog.ts";
export { isHarmful } from "./crawl/harm.ts";
export { reportedEndpoint, reportedInput } from "./probe/reported-input.ts";
export { validate } from "./tools/checking.ts";
export { firstTasks, runTask } from "./tools/run.ts";
export { survey } from "./tools/survey.ts";
