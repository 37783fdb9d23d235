export { noteTokenUse } from "./actions/note-use.ts";
