export { consoleLink } from "./letter.ts";
export { queueMail } from "./queue.ts";
