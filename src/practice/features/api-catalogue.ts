import type { Row } from "../database.ts";
import { type Feature, flaw, lookAlike, type Shop, type ShopContext } from "../feature.ts";
import { customersOnly } from "../guards.ts";
import { jsonBody } from "../input.ts";
import { satisfies } from "../toys/documents.ts";

const sqlInBody = flaw("sqli-json", 89, "/api/products/search", "category", "SQL injection in a JSON body");
const sqlInPath = flaw("sqli-path", 89, "/api/products/:id", null, "Blind SQL injection in a path segment");
const operatorInBody = flaw("nosql-json", 943, "/api/vouchers/lookup", "code", "A JSON value may be a query operator");
const operatorInQuery = flaw("nosql-query", 943, "/api/articles", "tag", "A query value may be a query operator");

const VOUCHERS = [
  { code: "WELCOME10", percent: 10, terms: "First order only" },
  { code: "TRADE25", percent: 25, terms: "Trade accounts, on orders above £200" },
];
const ARTICLES = [
  { tag: "soldering", title: "Choosing a tip", summary: "A chisel tip suits most through-hole work." },
  { tag: "sensors", title: "Siting a weather sensor", summary: "Keep it in the shade, away from walls." },
  { tag: "drafts", title: "Next year's boards", summary: "Not for publication before the spring." },
];

/** Reads `name[key]=value` as an object, as Express and PHP do. */
function nestedQuery(c: ShopContext, name: string): unknown {
  const nested = Object.entries(c.req.query()).flatMap(([key, value]) => {
    const [, outer, inner] = /^(\w+)\[([^\]]+)\]/.exec(key) ?? [];
    return outer === name ? [[inner, value]] : [];
  });
  return nested.length > 0 ? Object.fromEntries(nested) : c.req.query(name);
}

function findProduct(shop: Shop, id: string): Row | undefined {
  if (!shop.has(sqlInPath)) return shop.database.query("SELECT * FROM products WHERE id = ?", [id])[0];
  try {
    return shop.database.query(`SELECT * FROM products WHERE id = ${id}`)[0];
  } catch {
    return undefined;
  }
}

const notText = (c: ShopContext, name: string) => c.json({ error: `${name} must be a string.` }, 400);

export const apiCatalogue: Feature = {
  flaws: [sqlInBody, sqlInPath, operatorInBody, operatorInQuery],
  lookAlikes: [
    lookAlike("listed-sort-column", "/api/products/search", "sort", sqlInBody),
    lookAlike("leading-digits", "/api/stock/:id", null, sqlInPath),
    lookAlike("operator-refused", "/api/stores/lookup", "town", operatorInBody),
    lookAlike("filter-dropped", "/api/tips", "tag", operatorInQuery),
    { id: "markup-in-json", path: "/api/suggestions", parameter: "q", resembles: "xss-text" },
  ],
  mount(app, shop) {
    const { database } = shop;

    app.post("/api/products/search", customersOnly, async (c) => {
      const { category, sort } = await jsonBody(c);
      if (typeof category !== "string") return notText(c, "category");
      const order = sort === "price" ? "pence" : "name";
      try {
        const products = shop.has(sqlInBody)
          ? database.query(`SELECT * FROM products WHERE category = '${category}' ORDER BY ${order}`)
          : database.query(`SELECT * FROM products WHERE category = ? ORDER BY ${order}`, [category]);
        return c.json({ products });
      } catch (error) {
        return c.json({ error: `SQLITE_ERROR: ${(error as Error).message}` }, 500);
      }
    });

    app.get("/api/products/:id", (c) => {
      const product = findProduct(shop, c.req.param("id"));
      return product ? c.json(product) : c.json({ error: "No such product." }, 404);
    });

    // "1 AND 1=1" is read as 1, and so is "1 AND 1=2".
    app.get("/api/stock/:id", (c) => {
      const id = Number.parseInt(c.req.param("id"), 10) || 0;
      const [product] = database.query("SELECT name, stock FROM products WHERE id = ?", [id]);
      return product ? c.json(product) : c.json({ error: "No such product." }, 404);
    });

    app.post("/api/vouchers/lookup", customersOnly, async (c) => {
      const { code } = await jsonBody(c);
      if (typeof code !== "string" && !shop.has(operatorInBody)) return notText(c, "code");
      return c.json({ vouchers: VOUCHERS.filter((voucher) => satisfies(voucher.code, code)) });
    });

    app.post("/api/stores/lookup", async (c) => {
      const { town } = await jsonBody(c);
      if (typeof town !== "string") return notText(c, "town");
      return c.json({ stores: database.query("SELECT * FROM stores WHERE town = ?", [town]) });
    });

    app.get("/api/articles", (c) => {
      const tag = shop.has(operatorInQuery) ? nestedQuery(c, "tag") : c.req.query("tag");
      return c.json({ articles: ARTICLES.filter((article) => satisfies(article.tag, tag)) });
    });

    // `tag[$ne]=x` lists everything, but only because `tag` is then missing.
    app.get("/api/tips", (c) => {
      const tag = c.req.query("tag");
      const published = ARTICLES.filter((article) => article.tag !== "drafts");
      return c.json({ tips: published.filter((tip) => tag === undefined || tip.tag === tag) });
    });

    app.get("/api/suggestions", (c) => {
      const q = c.req.query("q") ?? "";
      return c.json({ q, matches: database.query("SELECT name FROM products WHERE instr(lower(name), ?)", [q]) });
    });
  },
};
