import { defineConfig } from "vitest/config";

// Benchmarks run one at a time, each on a stack of its own. They print figures, and fail only when something is lost.
export default defineConfig({
  test: {
    include: ["test/bench/*.bench.ts"],
    fileParallelism: false,
    testTimeout: 900_000,
    disableConsoleIntercept: true,
  },
});
