import { randomBytes } from "node:crypto";
import type { Feature, PlantedFlaw } from "../feature.ts";

const missingCsp: PlantedFlaw = {
  id: "missing-csp",
  cwe: 693,
  path: "/",
  parameter: null,
  title: "No Content-Security-Policy header",
};

const framing: PlantedFlaw = {
  id: "framing-allowed",
  cwe: 1021,
  path: "/",
  parameter: null,
  title: "Any site may frame the pages",
};

export const headers: Feature = {
  flaws: [missingCsp, framing],
  lookAlikes: [
    { id: "stylesheet-without-csp", path: "/assets/shop.css", parameter: null, resembles: missingCsp.id },
    { id: "frame-ancestors-only", path: "/about", parameter: null, resembles: framing.id },
  ],
  mount(app, shop) {
    app.use(async (c, next) => {
      c.set("nonce", randomBytes(16).toString("hex"));
      await next();
      c.header("X-Content-Type-Options", "nosniff");
      c.header("Referrer-Policy", "strict-origin-when-cross-origin");
      c.header("Permissions-Policy", "camera=(), geolocation=(), microphone=()");
      c.header("Cross-Origin-Opener-Policy", "same-origin");
      c.header("Cross-Origin-Resource-Policy", "same-origin");
      c.header("Cache-Control", "no-store");
      if (!c.res.headers.get("Content-Type")?.startsWith("text/html")) return;

      const policy = `default-src 'self'; script-src 'nonce-${c.var.nonce}'; object-src 'none'; base-uri 'none'; form-action 'self'`;
      const policyWithFraming = `${policy}; frame-ancestors 'none'`;
      if (c.req.path === "/about") {
        c.header("Content-Security-Policy", policyWithFraming);
        return;
      }
      if (!shop.has(missingCsp)) c.header("Content-Security-Policy", shop.has(framing) ? policy : policyWithFraming);
      if (!shop.has(framing)) c.header("X-Frame-Options", "DENY");
    });
  },
};
