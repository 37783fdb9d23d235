import { html } from "hono/html";
import { profileOf } from "../customers.ts";
import { type Feature, flaw, lookAlike, type ShopApp, type ShopContext } from "../feature.ts";
import { customerOf, customersOnly } from "../guards.ts";
import { formField, hasFormToken } from "../input.ts";
import { expiredForm, formTokenField, page } from "../layout.ts";

const forgeable = flaw("csrf", 352, "/preferences", null, "Another site can submit the preferences form");
const anyOrigin = flaw("cors-credentials", 942, "/account/summary", null, "Any origin may read a customer's details");

const MAX_LENGTH = 200;
const TRUSTED_ORIGIN = "https://app.harbour-parts.invalid";

interface Setting {
  path: string;
  title: string;
  field: string;
  initial: string;
  defence(): "token" | "origin" | "none";
}

function isFromAnotherSite(c: ShopContext): boolean {
  const source = c.req.header("origin") ?? c.req.header("referer");
  if (source === undefined) return c.req.header("sec-fetch-site") === "cross-site";
  return !URL.canParse(source) || new URL(source).host !== c.req.header("host");
}

function mountSetting(app: ShopApp, { path, title, field, initial, defence }: Setting): void {
  const values = new Map<number, string>();
  const show = (c: ShopContext, notice = "") =>
    page(
      c,
      title,
      html`<p>${notice}</p>
      <form method="post" action="${path}">
        ${defence() === "token" && formTokenField(c)}
        <label>${title} <input name="${field}" value="${values.get(customerOf(c).id) ?? initial}"></label>
        <button>Save</button>
      </form>`,
    );

  app.get(path, customersOnly, (c) => show(c));
  app.post(path, customersOnly, async (c) => {
    if (defence() === "token" && !(await hasFormToken(c))) return expiredForm(c);
    if (defence() === "origin" && isFromAnotherSite(c)) return expiredForm(c);
    values.set(customerOf(c).id, (await formField(c, field)).slice(0, MAX_LENGTH));
    return show(c, "Your change has been saved.");
  });
}

function allowOrigin(c: ShopContext, accepts: (origin: string) => boolean): void {
  const origin = c.req.header("origin");
  c.header("Vary", "Origin");
  c.header("Access-Control-Allow-Credentials", "true");
  if (origin && accepts(origin)) c.header("Access-Control-Allow-Origin", origin);
}

export const preferences: Feature = {
  flaws: [forgeable, anyOrigin],
  lookAlikes: [
    lookAlike("token-checked", "/delivery-note", null, forgeable),
    lookAlike("origin-checked", "/wish-list", null, forgeable),
    lookAlike("listed-origin", "/account/points", null, anyOrigin),
    lookAlike("wildcard-origin", "/api/opening-hours", null, anyOrigin),
  ],
  mount(app, shop) {
    const defence = () => (shop.has(forgeable) ? "none" : "token");
    mountSetting(app, { path: "/preferences", title: "Display name", field: "nickname", initial: "Maker", defence });
    mountSetting(app, {
      path: "/delivery-note",
      title: "Note",
      field: "note",
      initial: "Porch",
      defence: () => "token",
    });
    mountSetting(app, {
      path: "/wish-list",
      title: "Wish",
      field: "wish",
      initial: "A lathe",
      defence: () => "origin",
    });

    app.get("/account/summary", customersOnly, (c) => {
      allowOrigin(c, (origin) => shop.has(anyOrigin) || origin === TRUSTED_ORIGIN);
      return c.json(profileOf(customerOf(c)));
    });

    app.get("/account/points", customersOnly, (c) => {
      allowOrigin(c, (origin) => origin === TRUSTED_ORIGIN);
      return c.json({ name: customerOf(c).name, points: 120 });
    });

    app.get("/api/opening-hours", (c) => c.json({ weekdays: "9 to 6" }, 200, { "Access-Control-Allow-Origin": "*" }));
  },
};
