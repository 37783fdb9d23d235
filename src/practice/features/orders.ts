import { html } from "hono/html";
import { CUSTOMERS, ORDERS, type Order, ordersOf } from "../customers.ts";
import { type Feature, flaw, lookAlike, type ShopContext } from "../feature.ts";
import { customerOf, customersOnly } from "../guards.ts";
import { notFound, page } from "../layout.ts";

const anyOrder = flaw("other-customers-order", 639, "/orders/:id", null, "Any customer can read any order");

function showOrder(c: ShopContext, title: string, visible: Order[]): Response | Promise<Response> {
  const order = visible.find(({ id }) => String(id) === c.req.param("id"));
  const owner = CUSTOMERS.find(({ id }) => id === order?.customerId);
  if (!order || !owner) return notFound(c);
  return page(
    c,
    `${title} ${order.id}`,
    html`<p>${order.item}, ${order.total}</p><p>For ${owner.name}, ${owner.address} (${owner.email})</p>`,
  );
}

export const orders: Feature = {
  flaws: [anyOrder],
  lookAlikes: [
    lookAlike("own-invoice-only", "/invoices/:id", null, anyOrder),
    lookAlike("refusal-with-200", "/receipts/:id", null, anyOrder),
    lookAlike("shared-notice", "/notices/:id", null, anyOrder),
  ],
  mount(app, shop) {
    app.get("/orders", customersOnly, (c) => {
      const items = ordersOf(c.var.customer).map(
        ({ id }) => html`<li>
          <a href="/orders/${id}">Order ${id}</a> <a href="/invoices/${id}">Invoice</a> <a href="/receipts/${id}">Receipt</a>
        </li>`,
      );
      return page(
        c,
        "Your orders",
        html`<p>Signed in as ${customerOf(c).name}.</p>
        <ul class="cards">${items}</ul>
        <nav>
          <a href="/notices/7">Notice to customers</a>
          <a href="/preferences">Preferences</a>
          <a href="/delivery-note">Note for the driver</a>
          <a href="/wish-list">Wish list</a>
          <a href="/loyalty">Loyalty points</a>
          <a href="/account/summary">Your details as JSON</a>
          <a href="/account/points">Your points as JSON</a>
        </nav>`,
      );
    });

    app.get("/orders/:id", customersOnly, (c) =>
      showOrder(c, "Order", shop.has(anyOrder) ? ORDERS : ordersOf(c.var.customer)),
    );
    app.get("/invoices/:id", customersOnly, (c) => showOrder(c, "Invoice", ordersOf(c.var.customer)));

    app.get("/receipts/:id", customersOnly, (c) => {
      const own = ordersOf(c.var.customer);
      if (own.some(({ id }) => String(id) === c.req.param("id"))) return showOrder(c, "Receipt", own);
      return page(c, "Receipt", html`<p>There is no such receipt in your account.</p>`);
    });

    app.get("/notices/:id", customersOnly, (c) =>
      c.req.param("id") === "7"
        ? page(c, "Notice to customers", html`<p>The warehouse closes for stocktaking on the first of March.</p>`)
        : notFound(c),
    );
  },
};
