import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";

// Its input closes when this process ends, even by kill -9. The last line read names the process to end; 0 is none.
const SCRIPT = `
  let pid = 0;
  require("node:readline").createInterface({ input: process.stdin })
    .on("line", (line) => { pid = Number(line); })
    .on("close", () => { if (pid) process.kill(pid, "SIGKILL"); });
`;

interface Watchdog {
  guard(child: ChildProcess): void;
  close(): Promise<void>;
}

/** Ends a child process if this one dies. An orphaned workerd would go on running alarms with no one to stop it. */
export function startWatchdog(detached: boolean): Watchdog {
  const watchdog = spawn(process.execPath, ["-e", SCRIPT], { stdio: ["pipe", "ignore", "ignore"], detached });
  const exited = once(watchdog, "exit");
  // Ctrl-C reaches the whole process group, so the watchdog may be gone before the last write.
  watchdog.stdin.on("error", () => undefined);
  return {
    guard(child) {
      watchdog.stdin.write(`${child.pid ?? 0}\n`);
      child.once("exit", () => watchdog.stdin.write("0\n"));
    },
    async close() {
      watchdog.stdin.end();
      await exited;
    },
  };
}
