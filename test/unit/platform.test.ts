import { expect, test } from "vitest";
import { SETTING_NAMES } from "../../src/core/settings.ts";
import { deploymentFaults } from "../../src/deploy/configuration.ts";

test("the settings fit in a Worker's 128 variables", () => {
  expect(SETTING_NAMES.length).toBeLessThanOrEqual(128);
});

test("a deployment refuses a setting of more than 5 KB, counted in bytes", () => {
  const fault = "MAIL_FROM is longer than Cloudflare's 5 KB";
  expect(deploymentFaults({ MAIL_FROM: "é".repeat(2561) })).toContain(fault);
  expect(deploymentFaults({ MAIL_FROM: "é".repeat(2560) })).not.toContain(fault);
});
