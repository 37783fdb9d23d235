import { z } from "zod";
import { type Answer, Landmark, landmarkOf, redirectTarget, visibleText } from "../probe/answer.ts";
import { Input } from "../probe/endpoint.ts";
import { excerpt } from "../probe/excerpt.ts";
import { freshMarker, randomInt } from "../probe/marker.ts";
import type { Prober } from "../probe/prober.ts";
import { atInput, type Check, everyInput, type Judgement, notShown } from "./check.ts";

/** Errors of syntax only: a bound parameter of the wrong type also makes a database complain. */
const SYNTAX_ERROR = new RegExp(
  [
    "You have an error in your SQL syntax",
    "unterminated quoted (?:string|identifier)",
    "syntax error at (?:or near|end of input)",
    "unrecognized token:",
    'near \\\\?".{0,200}?": syntax error',
    "SQLITE_ERROR",
    "Unclosed quotation mark",
    "Incorrect syntax near",
    "ORA-0(?:0907|0911|0933|0936|1740|1756)",
    "quoted string not properly terminated",
    "SQLSTATE\\[(?:42000|42601)\\]",
    "SQLSyntaxErrorException",
    "Syntax error in (?:SQL statement|string in query expression)",
    "SQL syntax error",
  ].join("|"),
  "gi",
);

const Context = z.enum(["number", "string", "like", "double-quoted"]);
type Context = z.infer<typeof Context>;

/** AND only, and no comment that would cut off the rest of the statement: a probe never matches more rows. */
function condition(context: Context, value: string, left: number, right: number): string {
  switch (context) {
    case "number":
      return `${value} AND ${left}=${right}`;
    case "string":
      return `${value}' AND '${left}'='${right}`;
    case "like":
      return `${value}%' AND '${left}%'='${right}`;
    case "double-quoted":
      return `${value}" AND "${left}"="${right}`;
  }
}

function contextsFor({ value, endpoint }: Input): Context[] {
  if (/^-?[\d.]+$/.test(value)) return ["number", "string", "double-quoted"];
  // The added % could widen a LIKE that has none, so it is kept to reads.
  return endpoint.method === "GET" ? ["string", "like", "double-quoted"] : ["string", "double-quoted"];
}

// Uneven orders, so that a page that alternates or drifts cannot keep in step with them.
const DETECTING = [true, false, false, true];
// Random content has dozens of traits, and each follows the order by chance at most once in 2^24.
const PROVING = [..."FTTFFFTFTTTFTFFTTFTFFTFT"].map((letter) => letter === "T");

function errorsIn({ response }: Answer): string[] {
  return visibleText(response).match(SYNTAX_ERROR) ?? response.body.match(SYNTAX_ERROR) ?? [];
}

/** What a response shows, as a set: its status, where it redirects, and each occurrence of each word and element. */
function traits({ response }: Answer, ignored: string[] = []): Set<string> {
  const found = new Set([`status ${response.status}`, `redirect ${redirectTarget(response)?.pathname}`]);
  const counts = new Map<string, number>();
  const words = visibleText(response).match(/[\p{L}\d]+/gu) ?? [];
  for (const word of [...words, ...(response.body.match(/<(?:img|tr|li|a)\b/gi) ?? [])]) {
    if (ignored.some((part) => word.includes(part))) continue;
    const count = (counts.get(word) ?? 0) + 1;
    counts.set(word, count);
    found.add(`${word} ${count}`);
  }
  return found;
}

function differences(one: Set<string>, other: Set<string>): string[] {
  return [...one, ...other].filter((trait) => one.has(trait) !== other.has(trait));
}

interface Pair {
  truthy: Answer;
  falsy: Answer;
  values: { truthy: string; falsy: string };
  /** Every answer with the ordinary status. */
  alike: Answer[];
}

/**
 * Looks for a trait that every true condition shares with the ordinary answer and no false one does.
 * Each request has new numbers, so neither an echo of the probe nor changing content can be that trait.
 */
async function followsLogic(
  { input, context, ordinary }: { input: Input; context: Context; ordinary: Answer },
  order: boolean[],
  send: (value: string) => Promise<Answer | null>,
): Promise<Pair | null> {
  const usual = traits(ordinary);
  const seen: { truth: boolean; value: string; answer: Answer; traits: Set<string> }[] = [];
  for (const truth of order) {
    const left = randomInt(10_000, 50_000);
    const right = truth ? left : randomInt(50_000, 100_000);
    const value = condition(context, input.value, left, right);
    const answer = await send(value);
    // A true condition that is refused where the ordinary value is not did not run as SQL.
    if (!answer || (truth && answer.response.status !== ordinary.response.status)) return null;
    seen.push({ truth, value, answer, traits: traits(answer, [`${left}`, `${right}`]) });
    const falsy = seen.find((probe) => !probe.truth);
    if (!falsy) continue;
    const holds = differences(usual, falsy.traits).some((trait) =>
      seen.every((probe) => (probe.traits.has(trait) === usual.has(trait)) === probe.truth),
    );
    if (!holds) return null;
  }
  const truthy = seen.find((probe) => probe.truth);
  const falsy = seen.find((probe) => !probe.truth);
  if (!truthy || !falsy) return null;
  const alike = seen.map(({ answer }) => answer).filter(({ response }) => response.status === ordinary.response.status);
  return { alike, truthy: truthy.answer, falsy: falsy.answer, values: { truthy: truthy.value, falsy: falsy.value } };
}

/** An odd number of both kinds of quote breaks a string of either kind, and a number. */
function broken(value: string, marker: string): string {
  return `${value}'"${marker}`;
}

async function proveByError(input: Input, ordinary: Answer, probe: Answer, prober: Prober): Promise<Judgement | null> {
  const quoted = errorsIn(ordinary).length;
  const errors = errorsIn(probe);
  if (errors.length <= quoted) return null;
  // A value that is harmless but unknown shows whether the message is merely part of the "nothing found" page.
  const unknown = await prober.inject(input, `${randomInt(1_000_000_000, 2_000_000_000)}`);
  if (errorsIn(unknown).length >= errors.length) return null;
  if (errorsIn(await prober.inject(input, broken(input.value, freshMarker()))).length <= quoted) return null;
  if (errorsIn(await prober.submit(input.endpoint)).length > quoted) return null;
  const message = errors.at(-1) ?? "";
  return {
    outcome: "present",
    rationale: `Unbalanced quotes twice caused the database error "${message}". Harmless values caused none.`,
    probe: excerpt(probe, { around: probe.response.body.includes(message) ? message : "syntax" }),
    control: excerpt(ordinary),
  };
}

const Subject = z.object({ input: Input, context: Context.nullable(), landmark: Landmark });

export const sqlInjection: Check<Input, z.infer<typeof Subject>> = {
  id: "sql-injection",
  tool: "test_injection",
  rule: "Unbalanced quotes repeatedly cause a database syntax error that harmless values do not, or the response follows twelve true and twelve false SQL conditions with fresh numbers.",
  data: Input,
  subject: Subject,
  leads: everyInput,

  async detect(input, prober) {
    const ordinary = await prober.submit(input.endpoint);
    const candidate = (context: Context | null, sign: string, steps: string[], alike: Answer[] = []) => ({
      ...atInput("SQL injection", input, steps),
      description: `The value of "${input.name}" becomes part of an SQL statement: ${sign}. An attacker can rewrite the statement to read, and often to change, whatever the application's database account can. The test read no data.`,
      subject: { input, context, landmark: landmarkOf(ordinary.response, ...alike.map(({ response }) => response)) },
    });

    const marker = freshMarker();
    const value = broken(input.value, marker);
    const probe = await prober.attempt(input, value);
    if (probe && errorsIn(probe).length > errorsIn(ordinary).length) {
      return candidate(null, "a stray quote makes the database report a syntax error", [
        `Send it with "${input.name}" set to "${input.value}" and see an ordinary response.`,
        `Send it with "${input.name}" set to: ${value}`,
        `See the database's error in the response: ${errorsIn(probe).at(-1)}`,
      ]);
    }
    // If a broken statement changes nothing, a false condition will not either.
    if (probe && differences(traits(ordinary), traits(probe, [marker])).length === 0) return null;

    for (const context of contextsFor(input)) {
      const pair = await followsLogic({ input, context, ordinary }, DETECTING, (text) => prober.attempt(input, text));
      if (!pair) continue;
      return candidate(
        context,
        "the response follows the truth of a condition added to it",
        [
          `Send it with "${input.name}" set to this true condition, and see the ordinary result: ${pair.values.truthy}`,
          `Send it with this false condition, and see another result: ${pair.values.falsy}`,
        ],
        pair.alike,
      );
    }
    return null;
  },

  async validate({ input, context: recorded, landmark }, prober) {
    const ordinary = await prober.submit(input.endpoint);
    const probe = await prober.inject(input, broken(input.value, freshMarker()));
    const byError = await proveByError(input, ordinary, probe, prober);
    if (byError) return byError;

    // Hiding the error message is no fix, so conditions are tried whichever way the flaw was found.
    for (const context of new Set([...(recorded ? [recorded] : []), ...contextsFor(input)])) {
      const pair = await followsLogic({ input, context, ordinary }, PROVING, (text) => prober.inject(input, text));
      if (!pair) continue;
      const [trait = ""] = differences(traits(pair.truthy), traits(pair.falsy)).filter((it) => /^\p{L}+ 1$/u.test(it));
      const focus = { around: trait.split(" ")[0] ?? "" };
      return {
        outcome: "present",
        rationale:
          "Twelve true conditions gave the ordinary result, and twelve false ones, mixed in among them, gave another.",
        probe: excerpt(pair.falsy, focus),
        control: excerpt(pair.truthy, focus),
      };
    }
    const verdict = notShown(
      "Quotes cause no database error, and conditions have no effect.",
      probe,
      ordinary,
      landmark,
    );
    if (verdict.outcome === "absent" && probe.response.status >= 500 && recorded === null) {
      const rationale = "No database error is shown, but quotes still make the server fail, so it may only be hidden.";
      return { ...verdict, outcome: "inconclusive", rationale };
    }
    return verdict;
  },
};
