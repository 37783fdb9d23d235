import { html } from "hono/html";
import { type Feature, flaw, lookAlike } from "../feature.ts";
import { notFound, page } from "../layout.ts";

const dump = flaw("backup-dump", 530, "/backup.sql", null, "A database dump is served");
const source = flaw("backup-source", 530, "/pricing.php.bak", null, "An editor's copy of a page's source is served");
const listing = flaw("directory-listing", 548, "/uploads/", null, "A folder lists its files");

const DUMP = `-- MySQL dump 10.13
CREATE TABLE suppliers (id int NOT NULL, name varchar(80), discount int);
INSERT INTO suppliers VALUES (1,'Practice Components',12),(2,'Practice Cables',8);
`;

const SOURCE = `<?php
require_once "lib/prices.php";
$discount = trade_discount($_SESSION["customer"]);
echo render("pricing", ["discount" => $discount]);
`;

const LISTING = `<!DOCTYPE html>
<html><head><title>Index of /uploads</title></head><body>
<h1>Index of /uploads</h1>
<pre><a href="/">Parent Directory</a>
<a href="price-list.txt">price-list.txt</a>      2025-11-03 09:12   41
<a href="margins.txt">margins.txt</a>         2025-11-04 16:40   23
</pre></body></html>`;

export const oldFiles: Feature = {
  flaws: [dump, source, listing],
  lookAlikes: [
    lookAlike("soft-404-backup", "/blog/backup.sql", null, dump),
    lookAlike("written-index", "/guides/", null, listing),
  ],
  mount(app, shop) {
    app.get("/pricing.php", (c) =>
      page(c, "Trade prices", html`<p>See the <a href="/uploads/price-list.txt">price list</a>.</p>`),
    );
    app.get("/backup.sql", (c) => (shop.has(dump) ? c.text(DUMP) : notFound(c)));
    app.get("/pricing.php.bak", (c) => (shop.has(source) ? c.text(SOURCE) : notFound(c)));

    app.get("/uploads/", (c) => (shop.has(listing) ? c.html(LISTING) : notFound(c)));
    app.get("/uploads/price-list.txt", (c) => c.text("Ten or more of anything: a tenth off.\n"));
    app.get("/uploads/margins.txt", (c) => c.text("Boards 18%, tools 31%.\n"));

    app.get("/guides/", (c) =>
      page(
        c,
        "Index of guides",
        html`<ul>
          <li><a href="/guides/crash-reports">Reading a crash report</a></li>
          <li><a href="/blog/bench-notes">Bench notes</a></li>
        </ul>`,
      ),
    );
  },
};
