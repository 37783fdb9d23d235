import { readJson } from "./lib/project.mjs";

const [failedSteps, ...files] = process.argv.slice(2);
const reports = files.map(readJson).filter(Boolean);
const total = (field) => reports.reduce((sum, report) => sum + report[field], 0);

// A step that failed without a failing test, such as lint, must not read as "0 failed".
console.log(`${total("numPassedTests")} passed, ${total("numFailedTests") || failedSteps} failed`);
