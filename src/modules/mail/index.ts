export { consoleLink, type Letter } from "./letter.ts";
export { queueMail } from "./queue.ts";
