import { createInterface } from "node:readline";
import { Writable } from "node:stream";

export interface Prompt {
  /** Gives "" when the input has ended. */
  ask(question: string): Promise<string>;
  close(): void;
}

/** Reads secrets a line at a time: unseen from a keyboard, or from a pipe. */
export function openPrompt(): Prompt {
  const terminal = process.stdin.isTTY === true;
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const reader = createInterface({ input: process.stdin, output: nowhere, terminal, historySize: 0 });
  const lines = reader[Symbol.asyncIterator]();
  reader.on("SIGINT", () => {
    reader.close();
    process.stderr.write("\n");
    process.exit(130);
  });
  return {
    async ask(question) {
      if (terminal) process.stderr.write(`${question} (hidden): `);
      const { value = "" } = await lines.next();
      if (terminal) process.stderr.write("\n");
      return value;
    },
    close: () => reader.close(),
  };
}
