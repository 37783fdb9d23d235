import { randomBytes } from "node:crypto";
import { html } from "hono/html";
import { jwtVerify, SignJWT, UnsecuredJWT } from "jose";
import { CUSTOMERS, type Customer } from "../customers.ts";
import { type Feature, flaw, lookAlike, type ShopContext } from "../feature.ts";
import { hasFormToken, jsonBody } from "../input.ts";
import { expiredForm, formTokenField, page } from "../layout.ts";
import { setSessionCookie } from "./session.ts";

const unsigned = flaw("unsigned-jwt", 347, "/", null, "The API accepts a token whose algorithm is none");

function loginPage(c: ShopContext, refused = false): Response | Promise<Response> {
  const form = html`${refused && html`<p>Wrong name or password.</p>`}
  <form method="post" action="/login">
    ${formTokenField(c)}
    <label>Name <input name="username" required></label>
    <label>Password <input type="password" name="password" required></label>
    <button>Sign in</button>
  </form>`;
  return page(c, "Sign in", form, refused ? 401 : 200);
}

export const signIn: Feature = {
  flaws: [unsigned],
  lookAlikes: [lookAlike("token-ignored", "/api/categories", null, unsigned)],
  mount(app, shop) {
    const key = randomBytes(32);
    const sessions = new Map<string, Customer>();

    function startSession(c: ShopContext, { username, password }: Record<string, unknown>): Customer | undefined {
      const customer = CUSTOMERS.find((known) => known.username === username && known.password === password);
      if (!customer) return undefined;
      const id = randomBytes(16).toString("hex");
      sessions.set(id, customer);
      setSessionCookie(c, shop, id);
      return customer;
    }

    async function bearerOf(c: ShopContext): Promise<Customer | undefined> {
      const token = c.req.header("authorization")?.match(/^Bearer (\S+)$/i)?.[1];
      if (!token) return undefined;
      try {
        const trusted = shop.has(unsigned) && token.endsWith(".");
        const { payload } = trusted ? UnsecuredJWT.decode(token) : await jwtVerify(token, key);
        return CUSTOMERS.find((customer) => String(customer.id) === payload.sub);
      } catch {
        return undefined;
      }
    }

    app.use(async (c, next) => {
      c.set("customer", c.req.path.startsWith("/api/") ? await bearerOf(c) : sessions.get(c.var.sessionId));
      await next();
      if (c.req.path === "/logout" && c.res.ok) sessions.delete(c.var.sessionId);
    });

    app.get("/login", (c) => loginPage(c));
    app.post("/login", async (c) => {
      if (!(await hasFormToken(c))) return expiredForm(c);
      return startSession(c, await c.req.parseBody()) ? c.redirect("/orders", 303) : loginPage(c, true);
    });

    // It starts a cookie session as well, so that the app's user can open the shop's pages.
    app.post("/api/login", async (c) => {
      const customer = startSession(c, await jsonBody(c));
      if (!customer) return c.json({ error: "Wrong name or password." }, 401);
      const token = await new SignJWT({ role: "customer" })
        .setProtectedHeader({ alg: "HS256", typ: "JWT" })
        .setSubject(String(customer.id))
        .setIssuedAt()
        .setExpirationTime(Math.floor(Date.now() / 1000) + shop.tokenSeconds)
        .sign(key);
      return c.json({ access_token: token, token_type: "Bearer", expires_in: shop.tokenSeconds });
    });

    app.get("/api/categories", (c) => c.json({ categories: ["boards", "sensors", "tools"] }));
  },
};
