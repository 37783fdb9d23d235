import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { serializeConfig } from "miniflare";
import { expect, test } from "vitest";
import { withV8Flag } from "../../src/local/v8-flag.ts";

const workerd = createRequire(import.meta.resolve("miniflare"))("workerd").default;

test("workerd hands the flag to V8, however large the rest of its configuration", () => {
  const esModule = `export default { test() { console.log("gc is a", typeof gc) } } // ${"x".repeat(100_000)}`;
  const worker = { modules: [{ name: "main.js", esModule }], compatibilityDate: "2026-04-01" };
  const config = serializeConfig({ services: [{ name: "main", worker }], sockets: [] });
  const output = (input: Buffer) => spawnSync(workerd, ["test", "--binary", "-"], { input, encoding: "utf8" }).stdout;
  expect(output(config)).toContain("gc is a undefined");
  expect(output(withV8Flag(config, "--expose-gc"))).toContain("gc is a function");
});
