import { Command, Option } from "commander";
import { GAP_KINDS, SEVERITIES } from "../../client/vocabulary.ts";
import { examples, listOf, parseId } from "../arguments.ts";
import { connect, type ServerOptions, withServer } from "../connection.ts";
import { printResult } from "../output.ts";

interface Options extends ServerOptions {
  failOn?: (typeof SEVERITIES)[number];
  allowIncomplete?: true | (typeof GAP_KINDS)[number][];
}

async function gate(pentestId: number, options: Options): Promise<void> {
  const { failOn, allowIncomplete } = options;
  const rules =
    failOn && SEVERITIES.slice(0, SEVERITIES.indexOf(failOn) + 1).map((severity) => ({ severity, max_open: 0 }));
  const allow_incomplete = allowIncomplete === true ? [...GAP_KINDS] : allowIncomplete;
  const result = await connect(options).qualityGate.evaluate({ pentestId, body: { rules, allow_incomplete } });
  const failed = result.failures.some(({ rule }) => rule !== "coverage");
  const gaps = result.failures.flatMap((failure) => failure.gaps ?? []);
  printResult(options, result, [
    result.passed ? "Gate passed." : failed ? "Gate failed." : "Gate not passed: the test is incomplete.",
    ...result.failures.map(({ message }) => `  ${message}`),
    result.coverage.text,
    ...(failed ? [`See them with: sallyport findings ${pentestId}`] : []),
    ...(gaps.length > 0 ? [`Test again, or accept the gaps with --allow-incomplete=${gaps.join(",")}`] : []),
  ]);
  if (!result.passed) process.exitCode = failed ? 1 : 2;
}

export const gateCommand: Command = withServer(
  new Command("gate")
    .summary("judge a pentest's findings, for a pipeline")
    .description(
      "Judge a pentest by --fail-on, or else by the remediation policy's rules. Exits with 1 when findings fail the gate, else with 2 when the test is incomplete.",
    )
    .argument("<id>", "the pentest", parseId)
    .addOption(new Option("--fail-on <severity>", "fail on an open finding this bad or worse").choices(SEVERITIES))
    .option("--allow-incomplete [gaps]", `accept all gaps, or some of ${GAP_KINDS.join(", ")}`, listOf(GAP_KINDS)),
)
  .addHelpText("after", examples("sallyport gate 42", "sallyport gate 42 --fail-on medium --allow-incomplete=ceiling"))
  .action(gate);
