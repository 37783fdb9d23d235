#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { VERSION } from "../core/version.ts";
import { printFailure } from "./failure.ts";

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("Use a number from 0 to 65535.");
  return Number(text);
}

const program = new Command("sallyport")
  .description("Authorised penetration testing of web apps and APIs")
  .version(VERSION);

// Each command is loaded only when it runs, so that none pays for another's libraries.
program
  .command("serve")
  .description("run the whole service on this machine")
  .option("--data <folder>", "where the database, files and secrets are kept", ".sallyport")
  .option("--port <port>", "the API's port; 0 takes any free one", parsePort, 8787)
  .option("--no-practice", "do not serve the practice site, which has planted flaws")
  .option("--json", "print one line of JSON when ready, and nothing else", false)
  .action(async (options) => (await import("./serve.ts")).serve(options));

program
  .command("demo")
  .description("test the built-in practice site and save the report")
  .option("--out <file>", "where the PDF is saved (default: sallyport-demo.pdf)")
  .action(async (options) => (await import("./demo.ts")).runDemo(options));

program
  .command("catalogs")
  .description("manage the CWE, ATT&CK, WSTG and ASVS catalogues")
  .command("load <files...>")
  .description("load the publishers' files, as the operator")
  .addOption(
    new Option("--url <url>", "the API's base URL").env("SALLYPORT_URL").default("http://127.0.0.1:8787/api/v2"),
  )
  .addOption(new Option("--api-key <key>", "the operator's API key").env("SALLYPORT_API_KEY").makeOptionMandatory())
  .action(async (files, options) => (await import("./catalogs.ts")).loadCatalogs(files, options));

/** An added command inherits no settings. */
function throwOnBadUsage(command: Command): void {
  command.exitOverride().showHelpAfterError("Add --help to see the options.");
  command.commands.forEach(throwOnBadUsage);
}

try {
  throwOnBadUsage(program);
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError && error.exitCode === 0) process.exit(0);
  // Whoever starts `serve` takes a line on stdout to mean that it is ready.
  const failedToServe = program.args[0] === "serve" && !(error instanceof CommanderError);
  printFailure(error, process.argv.includes("--json") && program.args[0] !== "serve");
  process.stdout.write("", () => process.exit(failedToServe ? 1 : 2));
}
