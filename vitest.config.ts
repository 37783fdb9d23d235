import { defineConfig } from "vitest/config";

const filesIn = (...folders: string[]) => folders.map((folder) => `test/${folder}/**/*.test.ts`);

// These limits only catch a hang. They leave room for a whole scan on a busy machine.
const limits = { testTimeout: 300_000, hookTimeout: 300_000, expect: { poll: { timeout: 30_000, interval: 50 } } };

export default defineConfig({
  test: {
    // Vitest would use a single process on two cores, and most tests spend their time waiting for the stack.
    maxWorkers: 3,
    projects: [
      { test: { ...limits, name: "unit", include: filesIn("engine", "fuzz", "local", "unit", "upgrade") } },
      {
        test: {
          ...limits,
          name: "service",
          include: filesIn("contract", "modules", "flows", "console"),
          globalSetup: "test/support/global-setup.ts",
        },
      },
    ],
  },
});
