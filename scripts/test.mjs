import "./build.mjs";
import { ROOT } from "./lib/project.mjs";

process.chdir(ROOT);
// `npm run bench -- --model ALIAS` is ours, and not an option of Vitest's.
const model = process.argv.indexOf("--model");
if (model > 0) process.env.BENCH_MODEL = process.argv.splice(model, 2, "model.bench")[1];
// So is `--all`. Any other argument may name a file, so only a bare `npm test` leaves the long ones out.
if (process.argv.length === 2) {
  process.env.SHORT_TEST_RUN = "1";
  process.on("exit", () => console.log("The long tests were left out. `npm test -- --all` runs them too."));
}
process.argv = process.argv.filter((argument) => argument !== "--all");
process.argv.splice(2, 0, "run");
await import(new URL("../node_modules/vitest/vitest.mjs", import.meta.url).href);
