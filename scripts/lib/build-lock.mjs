import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { ROOT, say } from "./project.mjs";

const LOCK = join(ROOT, "dist/build.lock");
// Past this age, the process id in the lock has probably been given to another program.
const LONGEST_BUILD_MS = 10 * 60_000;

function isAbandoned() {
  try {
    const age = Date.now() - statSync(LOCK).mtimeMs;
    const pid = Number(readFileSync(LOCK, "utf8"));
    if (!pid) return age > 1000;
    process.kill(pid, 0);
    return pid === process.pid || age > LONGEST_BUILD_MS;
  } catch (error) {
    return error.code === "ESRCH";
  }
}

/** Lets commands that start together in one checkout install and build one after the other. */
export async function withBuildLock(action) {
  mkdirSync(join(ROOT, "dist"), { recursive: true });
  for (let attempt = 0; ; attempt++) {
    try {
      writeFileSync(LOCK, String(process.pid), { flag: "wx" });
      break;
    } catch (error) {
      if (error.code !== "EEXIST") throw error;
    }
    if (attempt === 10) say("Waiting for another build...");
    if (isAbandoned()) rmSync(LOCK, { force: true });
    else await pause(100);
  }
  try {
    return await action();
  } finally {
    rmSync(LOCK, { force: true });
  }
}
