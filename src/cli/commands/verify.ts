import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Command } from "commander";
import { examples } from "../arguments.ts";
import { cannot, printResult } from "../output.ts";
import { KEYS_FILE, SEAL_SUFFIX } from "../report-files.ts";
import type { Source } from "../seal-check.ts";

const CAUTION =
  "Keys that came with the report prove only that the file, the seal and the keys agree: anyone can make all three.";
const REMEDY = "To know who sealed it, get the keys or this fingerprint from the issuer by another route.";

async function load(flag: string, given: string | undefined, ours: string, consoles: string): Promise<Source> {
  const path = given ?? [ours, consoles].find(existsSync) ?? ours;
  return { path, content: await readFile(path).catch(cannot(`read ${path}`, `Say with ${flag} where it is.`)) };
}

async function verify(file: string, options: { seal?: string; keys?: string; json: boolean }): Promise<void> {
  const beside = (name: string) => join(dirname(file), name);
  const report = await readFile(file).catch(cannot(`read ${file}`));
  const seal = await load("--seal", options.seal, file + SEAL_SUFFIX, beside("record.json"));
  const keys = await load("--keys", options.keys, beside(KEYS_FILE), beside("keys.json"));
  const verdict = (await import("../seal-check.ts")).checkSeal(report, seal, keys);
  const result = { file, seal: seal.path, keys: keys.path, ...verdict };
  if (!verdict.verified) {
    printResult(options, result, [`NOT VERIFIED: ${file}, against ${seal.path}`, verdict.message]);
    process.exitCode = 1;
    return;
  }
  const { sealed, key } = verdict;
  printResult(options, { ...result, caution: `${CAUTION} ${REMEDY}` }, [
    `Verified: ${file} is unchanged since it was sealed.`,
    `  Sealed       ${sealed.sealed_at}, as the ${sealed.format} report of pentest ${sealed.pentest_id}`,
    `  SHA-256      ${sealed.content_sha256}`,
    `  Key          ${key.id}, from ${keys.path}`,
    `  Fingerprint  ${key.fingerprint}`,
    "",
    CAUTION,
    REMEDY,
  ]);
}

export const verifyCommand: Command = new Command("verify")
  .summary("check a report against its seal, offline")
  .description("Check a report against its seal, offline. Exits with 1 if either was altered.")
  .argument("<file>", "the report")
  .option("--seal <file>", `the seal record (default: FILE${SEAL_SUFFIX}, or record.json beside it)`)
  .option("--keys <file>", `the public keys (default: ${KEYS_FILE} or keys.json beside it)`)
  .option("--json", "print JSON alone on stdout", false)
  .addHelpText("after", examples("sallyport verify report.pdf", "sallyport verify report.pdf --keys trusted.json"))
  .action(verify);
