import { evaluate } from "./expression.ts";

interface Result {
  output: string;
  ok: boolean;
}

export type Program = (args: string[]) => Result;

const prints = (text: string): Result => ({ output: `${text}\n`, ok: true });

const BUILT_IN: Record<string, Program> = {
  echo: (args) => prints(args.join(" ")),
  expr: (args) => prints(String(evaluate(args.join(" ")))),
  id: () => prints("uid=1000(shop) gid=1000(shop) groups=1000(shop)"),
  whoami: () => prints("shop"),
  true: () => ({ output: "", ok: true }),
  false: () => ({ output: "", ok: false }),
};

const SUBSTITUTION =
  /\$\(\((?<sum>(?:[^()]|\([^()]*\))*)\)\)|\$\((?<inner>(?:[^()]|\(\([^()]*\)\))*)\)|`(?<ticks>[^`]*)`|\$\{\w+\}|\$\w+/;
const TOKEN = new RegExp(
  `(?<operator>&&|\\|\\||[;|&\\n])|(?<space>[ \\t]+)|'(?<single>[^']*)'|"(?<double>[^"]*)"|\\\\(?<escaped>.)|${SUBSTITUTION.source}|(?<plain>.)`,
  "gs",
);

interface Command {
  /** The operator before it. */
  after: string;
  words: string[];
}

/** Enough of sh to be injected into: lists, pipes, quotes and substitutions. Its only programs are functions. */
export function runShell(line: string, programs: Record<string, Program>): string {
  const known = new Map(Object.entries({ ...BUILT_IN, ...programs }));

  function substitute({ sum, inner, ticks }: Record<string, string | undefined>): string {
    return sum === undefined ? run(inner ?? ticks ?? "").trimEnd() : String(evaluate(sum));
  }

  function expand(quoted: string): string {
    return quoted.replace(new RegExp(SUBSTITUTION, "g"), (...match) => substitute(match.at(-1)));
  }

  function parse(text: string): Command[] {
    let command: Command = { after: ";", words: [] };
    const commands = [command];
    let inWord = false;
    let inComment = false;
    for (const { groups = {} } of text.matchAll(TOKEN)) {
      const { operator, space, single, double, escaped, plain } = groups;
      inComment = operator !== "\n" && (inComment || (plain === "#" && !inWord));
      if (inComment) continue;
      if (plain && "'\"`()".includes(plain)) throw new SyntaxError("Unbalanced quote or bracket");
      if (operator) {
        command = { after: operator, words: [] };
        commands.push(command);
      } else if (!space) {
        const part = single ?? escaped ?? plain ?? (double === undefined ? substitute(groups) : expand(double));
        command.words.push((inWord ? command.words.pop() : "") + part);
      }
      inWord = !operator && !space;
    }
    return commands;
  }

  function run(text: string): string {
    const outputs: string[] = [];
    let ok = true;
    for (const { after, words } of parse(text)) {
      const [name, ...args] = words;
      if (name === undefined || (after === "&&" && !ok) || (after === "||" && ok)) continue;
      if (after === "|") outputs.pop();
      const result: Result = known.get(name)?.(args) ?? { output: `sh: 1: ${name}: not found\n`, ok: false };
      outputs.push(result.output);
      ok = result.ok;
    }
    return outputs.join("");
  }

  try {
    return run(line);
  } catch {
    return "sh: 1: Syntax error\n";
  }
}
