import { readdirSync, readFileSync } from "node:fs";

/** The CPU that a process's threads have used, in milliseconds. Linux only. */
export function cpuOf(pid: number): number {
  const nanoseconds = (thread: string) =>
    Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + nanoseconds(thread), 0) / 1e6;
}

/** The workerd process that `parent` started. */
export function workerdOf(parent: number): number {
  const pid = readdirSync("/proc").find((name) => {
    try {
      return new RegExp(`^\\d+ \\(workerd\\) [^Z] ${parent} `).test(readFileSync(`/proc/${name}/stat`, "utf8"));
    } catch {
      return false;
    }
  });
  if (!pid) throw new Error(`Process ${parent} has no workerd`);
  return Number(pid);
}
