import { randomBytes, randomInt } from "node:crypto";
import { html } from "hono/html";
import type { Row } from "../database.ts";
import type { Feature, PlantedFlaw, Shop } from "../feature.ts";
import { notFound, page, price, productCards } from "../layout.ts";

const errorInjection: PlantedFlaw = {
  id: "sqli-error",
  cwe: 89,
  path: "/products",
  parameter: "category",
  title: "SQL injection that shows the database's error",
};

const blindInjection: PlantedFlaw = {
  id: "sqli-blind",
  cwe: 89,
  path: "/product",
  parameter: "id",
  title: "Blind SQL injection in a number",
};

function findProduct(shop: Shop, id: string): Row | undefined {
  if (!shop.has(blindInjection)) return shop.database.query("SELECT * FROM products WHERE id = ?", [id])[0];
  try {
    return shop.database.query(`SELECT * FROM products WHERE id = ${id}`)[0];
  } catch {
    // A broken query looks like a missing product, which is what makes the injection blind.
    return undefined;
  }
}

export const catalogue: Feature = {
  flaws: [errorInjection, blindInjection],
  lookAlikes: [
    { id: "error-on-odd-character", path: "/stock", parameter: "sku", resembles: errorInjection.id },
    { id: "random-content", path: "/deals", parameter: "page", resembles: blindInjection.id },
  ],
  mount(app, shop) {
    const { database } = shop;

    app.get("/products", (c) => {
      const category = c.req.query("category") ?? "boards";
      let products: Row[];
      try {
        products = shop.has(errorInjection)
          ? database.query(`SELECT * FROM products WHERE category = '${category}'`)
          : database.query("SELECT * FROM products WHERE category = ?", [category]);
      } catch (error) {
        return page(c, "Database error", html`<pre>SQLITE_ERROR: ${(error as Error).message}</pre>`, 500);
      }
      return page(
        c,
        "Shop",
        html`<nav>
          <a href="/products?category=boards">Boards</a>
          <a href="/products?category=sensors">Sensors</a>
          <a href="/products?category=tools">Tools</a>
        </nav>
        ${productCards(products)}`,
      );
    });

    app.get("/product", (c) => {
      const product = findProduct(shop, c.req.query("id") ?? "");
      if (!product) return notFound(c);
      return page(
        c,
        String(product.name),
        html`<p>${product.summary}</p>
        <p class="price">${price(product)}</p>
        <nav>
          <a href="/stock?sku=${product.sku}">Check stock</a>
          <a href="/download?file=datasheet.txt">Datasheet</a>
          <a href="/manuals?file=quick-start.txt">Quick start</a>
          <a href="/continue?next=/products">Keep browsing</a>
        </nav>`,
      );
    });

    app.get("/stock", (c) => {
      const sku = c.req.query("sku") ?? "";
      if (/[^a-z0-9]/i.test(sku)) throw new Error("Malformed SKU");
      const [product] = database.query("SELECT name, stock FROM products WHERE sku = ?", [sku]);
      if (!product) return notFound(c);
      return page(c, "Stock", html`<p>${product.name}: ${product.stock} in the warehouse.</p>`);
    });

    app.get("/deals", (c) => {
      const products = database.query("SELECT * FROM products ORDER BY random() LIMIT ?", [randomInt(1, 6)]);
      return page(
        c,
        "Lucky dip",
        html`<p>Quote ${randomBytes(4).toString("hex")} for ${randomInt(5, 30)}% off.</p>
        ${productCards(products)}
        <a href="/deals?page=2">More deals</a>`,
      );
    });
  },
};
