import "./build.mjs";
import { ROOT } from "./lib/project.mjs";

process.chdir(ROOT);
process.argv.splice(2, 0, "run");
await import(new URL("../node_modules/vitest/vitest.mjs", import.meta.url).href);
