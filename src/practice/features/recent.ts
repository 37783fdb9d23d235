import { getCookie, setCookie } from "hono/cookie";
import { html } from "hono/html";
import type { Row } from "../database.ts";
import { type Feature, flaw, lookAlike, type Shop, type ShopContext } from "../feature.ts";
import { page, productCards } from "../layout.ts";

const inCookie = flaw("sqli-cookie", 89, "/recent", "last_category", "Blind SQL injection in a cookie");

function remembered(c: ShopContext, name: string, initial: string): string {
  const value = getCookie(c, name);
  if (value === undefined) setCookie(c, name, initial, { path: c.req.path, httpOnly: true, sameSite: "Lax" });
  return value ?? initial;
}

function productsIn(shop: Shop, category: string): Row[] {
  if (!shop.has(inCookie)) return shop.database.query("SELECT * FROM products WHERE category = ?", [category]);
  try {
    return shop.database.query(`SELECT * FROM products WHERE category = '${category}'`);
  } catch {
    return [];
  }
}

export const recent: Feature = {
  flaws: [inCookie],
  lookAlikes: [lookAlike("bound-cookie", "/nearby", "town", inCookie)],
  mount(app, shop) {
    app.get("/recent", (c) =>
      page(c, "Recently viewed", productCards(productsIn(shop, remembered(c, "last_category", "sensors")))),
    );

    app.get("/nearby", (c) => {
      const [store] = shop.database.query("SELECT * FROM stores WHERE town = ?", [remembered(c, "town", "Saltmarsh")]);
      return page(c, "Your nearest store", html`<p>${store?.address ?? "No store there yet."}</p>`);
    });
  },
};
