import { html } from "hono/html";
import type { Row } from "../database.ts";
import type { Feature, PlantedFlaw } from "../feature.ts";
import { type Markup, page } from "../layout.ts";

const formInjection: PlantedFlaw = {
  id: "sqli-form",
  cwe: 89,
  path: "/stores",
  parameter: "town",
  title: "SQL injection in a POST form",
};

function finder(town: string): Markup {
  return html`<form method="post" action="/stores">
    <label>Town <input name="town" value="${town}"></label>
    <button>Find a store</button>
  </form>`;
}

export const stores: Feature = {
  flaws: [formInjection],
  mount(app, shop) {
    app.get("/stores", (c) => page(c, "Our stores", finder("Northport")));

    app.post("/stores", async (c) => {
      const town = String((await c.req.parseBody()).town ?? "");
      let found: Row[];
      try {
        found = shop.has(formInjection)
          ? shop.database.query(`SELECT * FROM stores WHERE town = '${town}'`)
          : shop.database.query("SELECT * FROM stores WHERE town = ?", [town]);
      } catch (error) {
        return page(c, "Our stores", html`${finder(town)}<pre>SQLITE_ERROR: ${(error as Error).message}</pre>`);
      }
      const cards = found.map((store) => html`<li><h3>${store.address}</h3><p>${store.hours}</p></li>`);
      const results = cards.length > 0 ? html`<ul class="cards">${cards}</ul>` : html`<p>No store there yet.</p>`;
      return page(c, "Our stores", html`${finder(town)}${results}`);
    });
  },
};
