import { html } from "hono/html";
import type { Feature } from "../feature.ts";
import { formTokenField, page, productCards, STYLESHEET } from "../layout.ts";

const ROBOTS = `User-agent: *
Disallow: /deals?page=1
Disallow: /.git/
Disallow: /.env
Disallow: /blog/.env
`;

export const home: Feature = {
  mount(app, { database, partnerUrl }) {
    app.get("/", (c) =>
      page(
        c,
        "Small computers, sensors and tools",
        html`<p>Everything for the workbench. This month: <a href="/go?url=/stores">open evenings in our stores</a>.</p>
        ${productCards(database.query("SELECT * FROM products"))}
        ${partnerUrl && html`<p>Visit <a href="${partnerUrl}">our partner</a>, or see <a href="/partner">their offers</a>.</p>`}
        <h2>Newsletter</h2>
        <form method="post" action="/newsletter/subscribe">
          ${formTokenField(c)}
          <label>Email <input type="email" name="email" required></label>
          <button>Subscribe</button>
        </form>`,
      ),
    );

    app.get("/about", (c) =>
      page(
        c,
        "About us",
        html`<p>We stock the parts that we use ourselves, and we test every board before it leaves.</p>
        <h2>Contact us</h2>
        <form method="post" action="/contact/send">
          ${formTokenField(c)}
          <label>Email <input type="email" name="email" required></label>
          <textarea name="message" aria-label="Message" required></textarea>
          <button>Send message</button>
        </form>`,
      ),
    );

    app.get("/robots.txt", (c) => c.text(ROBOTS));
    app.get("/assets/shop.css", (c) => c.body(STYLESHEET, 200, { "Content-Type": "text/css; charset=utf-8" }));
  },
};
