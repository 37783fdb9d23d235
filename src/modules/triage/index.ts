export { changeStatus } from "./actions/change-status.ts";
export { addComment } from "./actions/comments.ts";
