import { CommanderError } from "commander";
import { SallyportError } from "../client/errors.ts";
import { printable } from "./terminal.ts";

function advice({ status, code }: SallyportError): string | undefined {
  if (code === "unreachable") return "Check --url, and that the server is running (`sallyport serve` starts one).";
  if (code === "unexpected_answer") return "Check that --url is the address of Sallyport's API.";
  if (status === 401) return "Check the key, or run `sallyport login` again.";
  if (status === 404) return "Check the id, and that this key's account can see it.";
  if (status === 403 && /permission|scope/.test(code)) return "Use a key that has this permission.";
  return undefined;
}

function describe(error: unknown): { code: string; message: string; hint?: string; details?: object } {
  if (error instanceof CommanderError) return { code: "usage", message: error.message.replace(/^error: /, "") };
  if (error instanceof SallyportError) {
    return { code: error.code, message: error.message, hint: advice(error), details: error.details };
  }
  return { code: "error", message: error instanceof Error ? error.message : String(error) };
}

/** In words on stderr, and with `json` on stdout too. */
export function printFailure(error: unknown, json: boolean): void {
  const failure = describe(error);
  if (json) console.log(JSON.stringify({ error: failure }));
  // Commander has printed its own.
  if (error instanceof CommanderError) return;
  const lines =
    error instanceof SallyportError
      ? [error.message, ...Object.entries(error.fields).map(([name, fault]) => `  ${name}: ${fault}`), failure.hint]
      : failure.message.split("\n");
  for (const line of lines) if (line !== undefined) console.error(printable(line));
}
