import { createHmac, randomBytes } from "node:crypto";
import { getCookie, setCookie } from "hono/cookie";
import type { Feature, PlantedFlaw, Shop, ShopContext } from "../feature.ts";

export const SESSION_COOKIE = "session_id";

const scriptReadable: PlantedFlaw = {
  id: "cookie-no-httponly",
  cwe: 1004,
  path: "/",
  parameter: SESSION_COOKIE,
  title: "The session cookie lacks HttpOnly",
};

const sentCrossSite: PlantedFlaw = {
  id: "cookie-no-samesite",
  cwe: 1275,
  path: "/",
  parameter: SESSION_COOKIE,
  title: "The session cookie lacks SameSite",
};

export function setSessionCookie(c: ShopContext, shop: Shop, id: string): void {
  setCookie(c, SESSION_COOKIE, id, {
    httpOnly: !shop.has(scriptReadable),
    sameSite: shop.has(sentCrossSite) ? undefined : "Lax",
  });
}

export const session: Feature = {
  flaws: [scriptReadable, sentCrossSite],
  lookAlikes: [{ id: "preference-cookie", path: "/", parameter: "theme", resembles: scriptReadable.id }],
  mount(app, shop) {
    const secret = randomBytes(32);
    app.use(async (c, next) => {
      const presented = getCookie(c, SESSION_COOKIE)?.match(/^[0-9a-f]{32}$/)?.[0];
      const id = presented ?? randomBytes(16).toString("hex");
      c.set("sessionId", id);
      c.set("formToken", createHmac("sha256", secret).update(id).digest("hex").slice(0, 32));
      // The home page renews the session, so a client that keeps cookies can see the flags again.
      if (!presented || c.req.path === "/") setSessionCookie(c, shop, id);
      if (c.req.path === "/" && !getCookie(c, "theme")) setCookie(c, "theme", "light", { sameSite: "Lax" });
      await next();
    });
  },
};
