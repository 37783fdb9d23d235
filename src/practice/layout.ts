import { getCookie } from "hono/cookie";
import { html } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Row } from "./database.ts";
import type { ShopContext } from "./feature.ts";

export type Markup = ReturnType<typeof html>;

export const STYLESHEET = `
body { --ink: #17262f; --paper: #f7f5f0; --card: #fff; --accent: #0b6477; --line: #d9d5ca; }
body.dark { --ink: #e8edf0; --paper: #131c21; --card: #1c2930; --accent: #6cc6d9; --line: #33454f; }
body { margin: 0; font: 16px/1.55 system-ui, sans-serif; color: var(--ink); background: var(--paper); }
header, main, footer { padding: 1rem max(1.25rem, calc(50% - 30rem)); }
header, footer, nav, form { display: flex; flex-wrap: wrap; gap: .6rem 1.1rem; align-items: center; }
header { background: #0d3440; justify-content: space-between; }
header a { color: #fff; text-decoration: none; }
main { min-height: 65vh; }
main form { margin: 1rem 0; }
footer { border-top: 1px solid var(--line); font-size: .875rem; }
a { color: var(--accent); }
input, textarea, button { font: inherit; padding: .35rem .7rem; border: 1px solid var(--line); border-radius: 6px; }
button { background: #f2b134; border-color: #f2b134; color: #17262f; cursor: pointer; }
pre, .cards li { background: var(--card); border: 1px solid var(--line); border-radius: 8px; padding: 1rem; }
pre { overflow-x: auto; }
.brand, .price { font-size: 1.2rem; font-weight: 700; }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(16rem, 1fr)); gap: 1rem; padding: 0; }
.cards li { list-style: none; }
.cards h3 { margin: 0; }
`;

export function page(
  c: ShopContext,
  title: string,
  content: Markup,
  status: ContentfulStatusCode = 200,
): Response | Promise<Response> {
  return c.html(
    html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} | Harbour Parts</title>
  <link rel="stylesheet" href="/assets/shop.css">
</head>
<body class="${getCookie(c, "theme") === "dark" ? "dark" : "light"}">
  <header>
    <a class="brand" href="/">Harbour Parts</a>
    <nav>
      <a href="/products?category=boards">Shop</a>
      <a href="/reviews?keyword=quick">Reviews</a>
      <a href="/stores">Stores</a>
      <a href="/help?q=setup">Help</a>
      <a href="/account">Account</a>
    </nav>
    <form action="/search"><input name="q" aria-label="Search"><button>Search</button></form>
  </header>
  <main>
    <h1>${title}</h1>
    ${content}
  </main>
  <footer>
    <a href="/about">About</a>
    <a href="/blog/bench-notes">Blog</a>
    <a href="/delivery?country=Ireland">Delivery</a>
    <a href="/theme?return_to=/about">Light or dark</a>
    ${c.var.footer}
    <span>A practice site with deliberate flaws. Nothing here is for sale.</span>
  </footer>
</body>
</html>`,
    status,
  );
}

export function notFound(c: ShopContext): Response | Promise<Response> {
  return page(c, "Not found", html`<p>We could not find that. <a href="/">Back to the shop</a></p>`, 404);
}

export function expiredForm(c: ShopContext): Response | Promise<Response> {
  return page(c, "That page has expired", html`<p>Go back, reload it and try again.</p>`, 403);
}

export function script(c: ShopContext, code: string): Response {
  return c.body(code, 200, { "Content-Type": "text/javascript; charset=utf-8" });
}

export function price(product: Row): string {
  return `£${(Number(product.pence) / 100).toFixed(2)}`;
}

export function productCards(products: Row[]): Markup {
  if (products.length === 0) return html`<p>No products match.</p>`;
  const cards = products.map(
    (product) => html`<li>
      <h3><a href="/product?id=${product.id}">${product.name}</a></h3>
      <p>${product.summary}</p>
      <span class="price">${price(product)}</span>
    </li>`,
  );
  return html`<ul class="cards">${cards}</ul>`;
}

export function formTokenField(c: ShopContext): Markup {
  return html`<input type="hidden" name="csrf_token" value="${c.var.formToken}">`;
}

/** A JavaScript string literal that can close neither itself nor its script element. */
export function scriptString(text: string): string {
  const escaped = text.replace(/[^\w ]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return `"${escaped}"`;
}
