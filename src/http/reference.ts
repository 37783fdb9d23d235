import { html } from "hono/html";
import { z } from "zod";
import { defineRoute, type RouteGroup } from "../core/route.ts";
import type { Settings } from "../core/settings.ts";
import { API_PREFIX, VERSION } from "../core/version.ts";
import { type DescribedHost, openApiDocument } from "./openapi.ts";

async function referencePage(hosts: DescribedHost[]): Promise<string> {
  const table = ({ name, routes }: RouteGroup): unknown => html`<h3>${name}</h3>
    <table>${routes.map(
      (route) => html`<tr><td><code>${route.method.toUpperCase()} ${route.path}</code></td>
        <td>${route.summary}</td><td><code>${[route.access].flat().join(" or ")}</code></td></tr>`,
    )}</table>`;
  const page = await html`<!doctype html><html lang="en"><meta charset="utf-8"><title>Sallyport API</title>
    <meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
    <style>body{font:15px/1.5 system-ui;max-width:70rem;margin:2rem auto;padding:0 1rem}
      table{width:100%;table-layout:fixed;border-collapse:collapse;overflow-wrap:anywhere}
      td{padding:.3rem;border-top:1px solid #8884}td:last-child{width:12rem}</style>
    <h1>Sallyport API</h1><p>Every field is described in <a href="${API_PREFIX}/openapi.json">openapi.json</a>.</p>
    ${hosts.map((host) => html`<h2>${host.description}: <code>${host.url}</code></h2>${host.groups.map(table)}`)}</html>`;
  return page.toString();
}

/** The public routes that describe the service. */
export function referenceRoutes(groups: { api: RouteGroup[]; stream: RouteGroup[] }): RouteGroup {
  const open = { method: "get", access: "public", rateLimit: "none" } as const;
  const hosts = (settings: Settings): DescribedHost[] => [
    { url: settings.API_URL + API_PREFIX, description: "REST API", groups: [...groups.api, reference] },
    { url: settings.STREAM_URL, description: "Streaming backend", groups: groups.stream },
  ];
  let document: string | undefined;
  const reference: RouteGroup = {
    name: "Service",
    routes: [
      defineRoute({
        ...open,
        id: "service.health",
        path: "/health",
        summary: "Check that the service answers",
        response: z.object({ status: z.literal("ok"), version: z.string() }),
        handle: async () => ({ status: "ok" as const, version: VERSION }),
      }),
      defineRoute({
        ...open,
        id: "service.openApi",
        path: "/openapi.json",
        summary: "Describe both hosts in OpenAPI 3.1",
        response: { mediaTypes: ["application/json"], description: "The OpenAPI document" },
        async handle({ settings }) {
          document ??= JSON.stringify(openApiDocument(hosts(settings)));
          return new Response(document, { headers: { "Content-Type": "application/json" } });
        },
      }),
      defineRoute({
        ...open,
        id: "service.docs",
        path: "/docs",
        summary: "List the routes for people",
        response: { mediaTypes: ["text/html"], description: "A page that loads nothing else" },
        handle: async ({ settings }) =>
          new Response(await referencePage(hosts(settings)), {
            headers: {
              "Content-Type": "text/html; charset=utf-8",
              "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
            },
          }),
      }),
    ],
  };
  return reference;
}
