import { html } from "hono/html";
import { type Feature, flaw, lookAlike, type ShopContext } from "../feature.ts";
import { page } from "../layout.ts";

const injection = flaw("header-injection", 113, "/language", "lang", "A line break in a value starts a new header");

/** These would break the connection or the page, where the flaw is only meant to show. */
const FRAMING = /^(content-(length|encoding|type)|transfer-encoding|connection|trailer)$/i;

/** Node refuses a line break in a header, so this does what a client would make of one written to the socket. */
function writeUnchecked(c: ShopContext, text: string): void {
  for (const line of text.split(/\r?\n/)) {
    if (line === "") return;
    const [, name, value = ""] = /^([\w-]+):(.*)$/s.exec(line) ?? [];
    if (name && !FRAMING.test(name)) c.header(name, value.replace(/[^ -~]/g, "").trim(), { append: true });
  }
}

export const locale: Feature = {
  flaws: [injection],
  lookAlikes: [lookAlike("flattened-header", "/currency", "code", injection)],
  mount(app, shop) {
    app.get("/language", (c) => {
      const lang = c.req.query("lang") ?? "en";
      writeUnchecked(c, `Content-Language: ${shop.has(injection) ? lang : lang.replace(/[^\w-]/g, "")}`);
      return page(c, "Language", html`<p>Manuals will be offered in your language where we have them.</p>`);
    });

    app.get("/currency", (c) => {
      writeUnchecked(c, `X-Currency: ${(c.req.query("code") ?? "GBP").replace(/[\r\n]/g, " ")}`);
      return page(c, "Currency", html`<p>Prices are converted when you pay.</p>`);
    });
  },
};
