import { access, constants, mkdir } from "node:fs/promises";
import { Command, Option } from "commander";
import type { Body } from "../../client/types.ts";
import { examples, listOf, parseId } from "../arguments.ts";
import { connect, type ServerOptions, withServer } from "../connection.ts";
import { cannot, printResult } from "../output.ts";
import { KEYS_FILE, SEAL_SUFFIX, saveReports } from "../report-files.ts";

const FORMATS = ["pdf", "html", "markdown", "docx", "json"] as const;

interface Options extends ServerOptions {
  format?: (typeof FORMATS)[number][];
  audience?: Body<"reports.generate">["audience"];
  out: string;
}

async function report(pentestId: number, options: Options): Promise<void> {
  const { format: formats, audience, out } = options;
  const client = connect(options);
  // An issued report cannot be withdrawn, so the folder is tried first.
  await mkdir(out, { recursive: true })
    .then(() => access(out, constants.W_OK))
    .catch(cannot(`save in ${out}`, "Give --out another folder."));
  const { reports } = await client.reports.generate({ body: { pentest_id: pentestId, formats, audience } });
  const saved = await saveReports(client, reports, out);
  printResult(options, { reports: saved }, [
    ...saved.map(({ file }) => `Saved ${file}`),
    `Hand over each with its ${SEAL_SUFFIX} file and ${KEYS_FILE}. \`sallyport verify FILE\` checks them.`,
  ]);
}

export const reportCommand: Command = withServer(
  new Command("report")
    .description("issue a finished pentest's sealed reports, and save them")
    .argument("<id>", "the pentest", parseId)
    .option("--format <list>", `any of ${FORMATS.join(", ")} (default: the report profile's)`, listOf(FORMATS))
    .addOption(
      new Option("--audience <name>", "by default, the profile's").choices(["technical", "executive", "attestation"]),
    )
    .option("--out <folder>", "where the files are saved", "."),
)
  .addHelpText("after", examples("sallyport report 42 --format pdf,docx --audience executive --out reports"))
  .action(report);
