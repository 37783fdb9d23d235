import { defineConfig } from "vitest/config";

const filesIn = (...folders: string[]) => folders.map((folder) => `test/${folder}/**/*.test.ts`);

// These limits only catch a hang. They leave room for a whole scan on a busy machine.
const limits = { testTimeout: 300_000, hookTimeout: 300_000, expect: { poll: { timeout: 30_000, interval: 50 } } };
// Files share their process, because loading the libraries again for each took a tenth of the whole run.
const shared = { ...limits, isolate: false };

export default defineConfig({
  test: {
    // Vitest would use a single process on two cores, and most tests spend their time waiting for the stack.
    maxWorkers: 3,
    projects: [
      { test: { ...shared, name: "unit", include: filesIn("engine", "fuzz", "local", "unit", "upgrade") } },
      {
        test: {
          ...shared,
          name: "service",
          include: filesIn("contract", "modules", "flows", "console"),
          globalSetup: "test/support/global-setup.ts",
        },
      },
    ],
  },
});
