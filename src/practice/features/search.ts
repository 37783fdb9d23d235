import { html, raw } from "hono/html";
import type { Feature, PlantedFlaw } from "../feature.ts";
import { page, productCards } from "../layout.ts";

const inText: PlantedFlaw = {
  id: "xss-text",
  cwe: 79,
  path: "/search",
  parameter: "q",
  title: "Reflected XSS in page text",
};

const inAttribute: PlantedFlaw = {
  id: "xss-attribute",
  cwe: 79,
  path: "/reviews",
  parameter: "keyword",
  title: "Reflected XSS in an attribute",
};

/** Stops new tags, but lets a quote end the attribute. */
function escapeBrackets(text: string): string {
  return text.replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

export const search: Feature = {
  flaws: [inText, inAttribute],
  mount(app, shop) {
    app.get("/search", (c) => {
      const q = c.req.query("q") ?? "";
      const products = shop.database.query("SELECT * FROM products WHERE instr(lower(name), lower(?))", [q]);
      return page(c, "Search", html`<p>Results for ${shop.has(inText) ? raw(q) : q}</p>${productCards(products)}`);
    });

    app.get("/reviews", (c) => {
      const keyword = c.req.query("keyword") ?? "";
      const cards = shop.database
        .query("SELECT * FROM reviews WHERE instr(lower(body), lower(?))", [keyword])
        .map((review) => html`<li><h3>${review.product}</h3><p>${review.stars} of 5. ${review.body}</p></li>`);
      const value = shop.has(inAttribute) ? raw(escapeBrackets(keyword)) : keyword;
      return page(
        c,
        "Reviews",
        html`<form action="/reviews">
          <label>Mentioning <input name="keyword" value="${value}"></label>
          <button>Filter</button>
        </form>
        <ul class="cards">${cards}</ul>`,
      );
    });
  },
};
