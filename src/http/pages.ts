import { Hono } from "hono";
import { notFound } from "../core/errors.ts";
import type { Settings } from "../core/settings.ts";
import type { Env } from "./env.ts";

/** The binding to the Worker's static assets. */
export interface Assets {
  fetch(url: string): Promise<Response>;
}

function contentPolicy(settings: Settings): string {
  const [stream, files] = [settings.STREAM_URL, settings.S3_ENDPOINT].map((url) => new URL(url).origin);
  return [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "font-src 'self'",
    `img-src 'self' blob: ${files}`,
    `connect-src 'self' ${stream}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    // With no policy allowed, the browser refuses every string that a script tries to turn into markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join("; ");
}

async function asset(assets: Assets, path: string, headers: Record<string, string>): Promise<Response> {
  const found = await assets.fetch(`https://assets.invalid${path}`);
  if (found.status !== 200) throw notFound("This file");
  return new Response(found.body, { headers: { "Content-Type": found.headers.get("Content-Type") ?? "", ...headers } });
}

export function page(assets: Assets, name: "console" | "docs", settings: Settings): Promise<Response> {
  return asset(assets, `/${name}.html`, {
    "Content-Security-Policy": contentPolicy(settings),
    // The links in mails carry one-time tokens.
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-cache",
  });
}

/** The console, which routes in the browser, and the files that it and the API reference load. */
export function pagesApp(assets: Assets): Hono<Env> {
  return new Hono<Env>()
    .get("/", (c) => c.redirect("/console"))
    .get("/console/*", (c) => page(assets, "console", c.var.services.settings))
    .get("/assets/:file{[\\w.-]+}", (c) =>
      // A file's name holds the hash of its content.
      asset(assets, c.req.path, { "Cache-Control": "public, max-age=31536000, immutable" }),
    );
}
