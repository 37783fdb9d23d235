import { Command } from "commander";
import { examples, parseId } from "../arguments.ts";
import { connect, type ServerOptions, withServer } from "../connection.ts";
import { printResult } from "../output.ts";

interface Options extends ServerOptions {
  all?: true;
  lift?: true;
  team?: number;
  reason?: string;
}

async function setSwitch(options: Options): Promise<void> {
  const { lift, team, reason } = options;
  const result = await connect(options).killSwitch.set({ body: { active: !lift, team_id: team, reason } });
  const whose = team ? `The kill switch of team ${team}` : "Your kill switch";
  const turnedOn = [
    `${whose} is on, and new runs are refused. Pentests killed: ${result.stopped_pentest_ids.join(", ") || "none"}.`,
    ...(team ? [] : ["It does not cover your teams' runs. Add --team ID for each team."]),
    `To lift it, with a key that has pentests:run: sallyport kill --all --lift${team ? ` --team ${team}` : ""}`,
  ];
  printResult(options, result, lift ? [`${whose} is off. Killed pentests stay killed.`] : turnedOn);
}

/** It makes one call and reads nothing first, so that a key with only `pentests:kill` is enough. */
async function kill(pentestId: number | undefined, options: Options): Promise<void> {
  if (pentestId === undefined) {
    if (options.all || options.lift) return setSwitch(options);
    throw new Error("Say what to stop: `sallyport kill ID` for one pentest, or `sallyport kill --all`.");
  }
  if (options.all || options.lift || options.team) {
    throw new Error("Nothing was done: --all, --team and --lift are for the kill switch. Drop them, or drop the id.");
  }
  const result = await connect(options).runs.kill({ pentestId, body: { reason: options.reason } });
  printResult(options, result, [`Pentest ${pentestId} is killed. No further request will be sent for it.`]);
}

export const killCommand: Command = withServer(
  new Command("kill")
    .description("stop a pentest for good, or all of an owner's runs")
    .argument("[id]", "the pentest", parseId)
    .option("--all", "turn on the kill switch: stop every run of yours, and refuse new ones")
    .option("--team <id>", "use this team's kill switch, not your own", parseId)
    .option("--lift", "turn the kill switch off; this needs pentests:run")
    .option("--reason <text>", "why, for the record"),
)
  .addHelpText(
    "after",
    examples(
      'sallyport kill 42 --reason "Checkout is slow"',
      "sallyport kill --all --team 7",
      "sallyport kill --all --lift",
    ),
  )
  .action(kill);
