import { Command, InvalidArgumentError, Option } from "commander";

const ENV_FILE = ["--env-file <file>", "the deployment's settings (default: .env.production)"] as const;

function parseSeconds(text: string): number {
  if (!(Number(text) > 0 && Number(text) <= 600)) throw new InvalidArgumentError("Use seconds, up to 600.");
  return Number(text);
}

export const deployCommand: Command = new Command("deploy")
  .description("migrate the database and deploy the Workers to Cloudflare")
  .option(...ENV_FILE)
  .option("--dry-run", "change nothing, and print what would be done", false)
  .option("--accept-lost-keys", "go on although stored data needs a key that is no longer in its ring", false)
  .action(async (options) => (await import("./deploy.ts")).deploy(options));

export const doctorCommand: Command = new Command("doctor")
  .description("try each configured service and name what is wrong; with no settings, check this machine")
  .option(...ENV_FILE)
  .addOption(new Option("--data <folder>", "check the local stack that runs on this folder").conflicts("envFile"))
  .option("--timeout <seconds>", "the time limit of each check", parseSeconds, 15)
  .option("--json", "print the result as JSON", false)
  .action(async (options) => (await import("./doctor/doctor.ts")).doctor(options));
