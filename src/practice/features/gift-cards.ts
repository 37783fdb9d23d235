import { html } from "hono/html";
import { type Feature, flaw, lookAlike } from "../feature.ts";
import { page } from "../layout.ts";
import { renderTemplate } from "../toys/expression.ts";

const injection = flaw("template-injection", 1336, "/gift-card", "message", "A message becomes part of a template");

const MAX_LENGTH = 500;

export const giftCards: Feature = {
  flaws: [injection],
  lookAlikes: [lookAlike("template-value", "/engraving", "text", injection)],
  mount(app, shop) {
    app.get("/gift-card", (c) => {
      const message = (c.req.query("message") ?? "").slice(0, MAX_LENGTH);
      const template = `${shop.has(injection) ? message : "{{ message }}"}, with a gift from {{ shop }}`;
      const text = renderTemplate(template, new Map(Object.entries({ message, shop: "Harbour Parts" })));
      return page(c, "Gift card", html`<blockquote>${text}</blockquote>`);
    });

    // 49 and 1337 are what the best-known probes would work out to.
    app.get("/engraving", (c) => {
      const text = renderTemplate("We will engrave: {{ text }}", new Map([["text", c.req.query("text") ?? ""]]));
      return page(c, "Engraving", html`<p>${text}</p><p>49 pence a letter. 1337 cases engraved so far.</p>`);
    });
  },
};
