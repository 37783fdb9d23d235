import { html } from "hono/html";
import { type Feature, flaw, lookAlike } from "../feature.ts";
import { page } from "../layout.ts";
import { type Program, runShell } from "../toys/shell.ts";

const injection = flaw("command-injection", 78, "/tracking", "parcel", "A parcel number becomes part of a command");

const MAX_LENGTH = 200;
const STATES = new Map([
  ["HP1001", "out for delivery"],
  ["R2001", "waiting for a part"],
]);

const track: Program = (numbers) => ({
  output: numbers.map((number) => `${number}: ${STATES.get(number) ?? "unknown number"}\n`).join(""),
  ok: numbers.every((number) => STATES.has(number)),
});

function lookUp(number: string, quote: boolean): string {
  const text = number.slice(0, MAX_LENGTH);
  return runShell(`track ${quote ? `'${text.replaceAll("'", "'\\''")}'` : text}`, { track });
}

export const tracking: Feature = {
  flaws: [injection],
  lookAlikes: [lookAlike("quoted-argument", "/repairs", "ticket", injection)],
  mount(app, shop) {
    app.get("/tracking", (c) =>
      page(c, "Track a parcel", html`<pre>${lookUp(c.req.query("parcel") ?? "", !shop.has(injection))}</pre>`),
    );
    app.get("/repairs", (c) => page(c, "Repair status", html`<pre>${lookUp(c.req.query("ticket") ?? "", true)}</pre>`));
  },
};
