import "./build.mjs";
import { ROOT } from "./lib/project.mjs";

process.chdir(ROOT);
// `npm run bench -- --model ALIAS` is ours, and not an option of Vitest's.
const model = process.argv.indexOf("--model");
if (model > 0) process.env.BENCH_MODEL = process.argv.splice(model, 2, "model.bench")[1];
process.argv.splice(2, 0, "run");
await import(new URL("../node_modules/vitest/vitest.mjs", import.meta.url).href);
