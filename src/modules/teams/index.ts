export { isMember, TeamPath, teamInPath } from "./locate.ts";
