import { getCookie, setCookie } from "hono/cookie";
import type { Feature, PlantedFlaw, ShopContext } from "../feature.ts";

const naive: PlantedFlaw = {
  id: "redirect-naive",
  cwe: 601,
  path: "/go",
  parameter: "url",
  title: "Open redirect with no check",
};

const slippingFilter: PlantedFlaw = {
  id: "redirect-filter-slip",
  cwe: 601,
  path: "/theme",
  parameter: "return_to",
  title: "Open redirect whose filter lets //host through",
};

const ALLOWED_DESTINATIONS = new Set(["/", "/products", "/stores", "/account"]);

export function isLocalPath(destination: string): boolean {
  return /^\/(?!\/)[\w/?=&.-]*$/.test(destination);
}

/** Encodes line breaks and the like, so that an open redirect is not also a header injection. */
function redirect(c: ShopContext, destination: string): Response {
  return c.redirect(destination.replace(/[^!-~]+/g, encodeURIComponent));
}

export const redirects: Feature = {
  flaws: [naive, slippingFilter],
  lookAlikes: [{ id: "allow-listed-redirect", path: "/continue", parameter: "next", resembles: naive.id }],
  mount(app, shop) {
    app.get("/go", (c) => {
      const url = c.req.query("url") || "/";
      return redirect(c, shop.has(naive) || isLocalPath(url) ? url : "/");
    });

    app.get("/theme", (c) => {
      setCookie(c, "theme", getCookie(c, "theme") === "dark" ? "light" : "dark", { sameSite: "Lax" });
      const returnTo = c.req.query("return_to") ?? "/";
      const accepted = shop.has(slippingFilter) ? returnTo.startsWith("/") : isLocalPath(returnTo);
      return redirect(c, accepted ? returnTo : "/");
    });

    // A refused destination still shows in Location, but only as a query value on this site.
    app.get("/continue", (c) => {
      const next = c.req.query("next") ?? "/";
      return redirect(c, ALLOWED_DESTINATIONS.has(next) ? next : `/?refused=${encodeURIComponent(next)}`);
    });

    const { partnerUrl } = shop;
    if (partnerUrl) app.get("/partner", (c) => redirect(c, partnerUrl));
  },
};
