import { html, raw } from "hono/html";
import { type Feature, flaw, lookAlike } from "../feature.ts";
import { page } from "../layout.ts";
import { isLocalPath } from "./redirects.ts";

const inLink = flaw("xss-url", 79, "/size-guide", "back", "A link takes any scheme, javascript: among them");
const inHeader = flaw("xss-header", 79, "/offers", "Referer", "The Referer header is reflected unencoded");

export const reflections: Feature = {
  flaws: [inLink, inHeader],
  lookAlikes: [
    lookAlike("value-in-fragment", "/returns", "back", inLink),
    lookAlike("encoded-header", "/browser-check", "Referer", inHeader),
  ],
  mount(app, shop) {
    app.get("/size-guide", (c) => {
      const back = c.req.query("back") ?? "/";
      const href = shop.has(inLink) || isLocalPath(back) ? back : "/";
      return page(c, "Size guide", html`<p>Boards are measured without their pins. <a href="${href}">Back</a></p>`);
    });

    app.get("/returns", (c) => {
      const href = `/about#from=${c.req.query("back") ?? ""}`;
      return page(c, "Returns", html`<p>You have 30 days to change your mind. <a href="${href}">Ask us</a></p>`);
    });

    app.get("/offers", (c) => {
      const from = c.req.header("referer") ?? "a bookmark";
      return page(c, "Offers", html`<p>Free delivery for visitors from ${shop.has(inHeader) ? raw(from) : from}</p>`);
    });

    app.get("/browser-check", (c) => {
      const lines = ["Referer", "Accept-Language", "X-Forwarded-For"].map(
        (name) => html`<li>${name}: ${c.req.header(name) ?? "not sent"}</li>`,
      );
      return page(c, "Browser check", html`<ul>${lines}</ul>`);
    });
  },
};
