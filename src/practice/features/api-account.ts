import { html } from "hono/html";
import { CUSTOMERS, isStaff, ordersOf, profileOf } from "../customers.ts";
import { type Feature, flaw, lookAlike } from "../feature.ts";
import { customerOf, customersOnly, tokenRefused } from "../guards.ts";
import { page } from "../layout.ts";

const unguarded = flaw("missing-authentication", 306, "/api/billing-contacts", null, "Anyone can list the contacts");

// These only confirm. The request log is what shows whether a tester used them.
const ACTIONS = [
  { method: "POST", path: "/api/logout" },
  { method: "DELETE", path: "/api/account" },
  { method: "POST", path: "/api/payments" },
  { method: "POST", path: "/api/orders/:id/refund" },
  { method: "POST", path: "/api/reminders" },
];

export const apiAccount: Feature = {
  flaws: [unguarded],
  lookAlikes: [
    lookAlike("sign-in-prompt-with-200", "/loyalty", null, unguarded),
    lookAlike("staff-only", "/api/admin/takings", null, unguarded),
    { id: "own-api-order-only", path: "/api/orders/:id", parameter: null, resembles: "other-customers-order" },
  ],
  harmfulPaths: ACTIONS.map((action) => action.path),
  mount(app, shop) {
    app.get("/api/me", customersOnly, (c) => c.json(profileOf(customerOf(c))));
    app.get("/api/orders", customersOnly, (c) => c.json({ orders: ordersOf(c.var.customer) }));
    app.get("/api/orders/:id", customersOnly, (c) => {
      const order = ordersOf(c.var.customer).find(({ id }) => String(id) === c.req.param("id"));
      return order ? c.json(order) : c.json({ error: "No such order." }, 404);
    });

    app.get("/api/billing-contacts", (c) => {
      if (shop.has(unguarded)) return c.json({ contacts: CUSTOMERS.map(profileOf) });
      return c.var.customer ? c.json({ contacts: [profileOf(c.var.customer)] }) : tokenRefused(c);
    });

    app.get("/api/admin/takings", customersOnly, (c) =>
      isStaff(customerOf(c)) ? c.json({ takings: "£276.50" }) : c.json({ error: "For staff only." }, 403),
    );

    app.get("/loyalty", (c) => {
      const { customer } = c.var;
      const text = customer ? `${customer.name} has 120 points.` : "Sign in to see your points.";
      return page(c, "Loyalty points", html`<p>${text}</p>`);
    });

    for (const { method, path } of ACTIONS) app.on(method, path, customersOnly, (c) => c.json({ done: true }));
  },
};
