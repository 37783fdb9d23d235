import { defineConfig } from "vitest/config";

// Every wait in the fault run has a limit of its own, and their number grows with ROUNDS.
export default defineConfig({
  test: { include: ["test/faults/*.faults.ts"], testTimeout: 0, hookTimeout: 60_000, disableConsoleIntercept: true },
});
