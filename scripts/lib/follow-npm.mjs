import { readFileSync } from "node:fs";

const POLL_MS = 100;

/** On Linux npm's shell may stay between npm and this process, and it outlives npm. */
function parentOfShell() {
  try {
    return /^\d+ \((?:sh|dash|bash|ash|zsh)\) \S (\d+)/.exec(readFileSync(`/proc/${process.ppid}/stat`, "utf8"))?.[1];
  } catch {
    return undefined;
  }
}

/** Stops this process when the npm that launched it is gone: a killed npm passes no signal on. */
export function followNpm() {
  if (!process.env.npm_lifecycle_event) return;
  const lineage = () => `${process.ppid} ${parentOfShell()}`;
  const atStart = lineage();
  const timer = setInterval(() => {
    if (lineage() === atStart) return;
    clearInterval(timer);
    process.kill(process.pid, "SIGTERM");
  }, POLL_MS).unref();
}
