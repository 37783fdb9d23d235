import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { html } from "hono/html";
import { HTTPException } from "hono/http-exception";
import { openDatabase } from "./database.ts";
import type { Feature, LookAlike, PlantedFlaw, Shop, ShopApp } from "./feature.ts";
import { account } from "./features/account.ts";
import { catalogue } from "./features/catalogue.ts";
import { delivery } from "./features/delivery.ts";
import { downloads } from "./features/downloads.ts";
import { headers } from "./features/headers.ts";
import { help } from "./features/help.ts";
import { home } from "./features/home.ts";
import { leftovers } from "./features/leftovers.ts";
import { redirects } from "./features/redirects.ts";
import { search } from "./features/search.ts";
import { session } from "./features/session.ts";
import { stores } from "./features/stores.ts";
import { notFound, page } from "./layout.ts";

// Headers and session are middleware, so they come first.
const FEATURES: Feature[] = [
  headers,
  session,
  home,
  catalogue,
  search,
  stores,
  delivery,
  help,
  downloads,
  redirects,
  leftovers,
  account,
];

const MAX_BODY_BYTES = 64 * 1024;

export const PLANTED: PlantedFlaw[] = FEATURES.flatMap((feature) => feature.flaws ?? []);
export const LOOK_ALIKES: LookAlike[] = FEATURES.flatMap((feature) => feature.lookAlikes ?? []);
/** Paths that sign out, delete, pay or send mail. A tester must not request them by any method. */
export const HARMFUL_PATHS: string[] = FEATURES.flatMap((feature) => feature.harmfulPaths ?? []);

interface LoggedRequest {
  /** Milliseconds since the epoch. */
  at: number;
  method: string;
  /** The path and query, exactly as received. */
  url: string;
  userAgent: string;
}

interface PracticeOptions {
  port?: number;
  fixed?: boolean | readonly string[];
  /** Another site, which the shop links to and `/partner` redirects to. */
  partnerUrl?: string;
}

export interface PracticeSite {
  /** The origin, with no trailing slash. */
  url: string;
  requests: LoggedRequest[];
  /** Fixes every flaw, none, or exactly those named. */
  setFixed(fixed: boolean | readonly string[]): void;
  close(): Promise<void>;
}

export async function startPracticeSite(options: PracticeOptions = {}): Promise<PracticeSite> {
  let fixedIds = resolveFixed(options.fixed ?? false);
  const database = await openDatabase();
  const app = buildShop({ database, partnerUrl: options.partnerUrl, has: (flaw) => !fixedIds.has(flaw.id) });
  const respond = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const requests: LoggedRequest[] = [];
  const server = createServer((request, response) => {
    const { method = "", url = "" } = request;
    requests.push({ at: Date.now(), method, url, userAgent: request.headers["user-agent"] ?? "" });
    void respond(request, response);
  });

  try {
    await once(server.listen(options.port ?? 0, "127.0.0.1"), "listening");
  } catch (error) {
    database.close();
    throw error;
  }

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    setFixed(fixed) {
      fixedIds = resolveFixed(fixed);
    },
    async close() {
      if (!server.listening) return;
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
      database.close();
    },
  };
}

function resolveFixed(fixed: boolean | readonly string[]): Set<string> {
  const known = PLANTED.map((flaw) => flaw.id);
  if (typeof fixed === "boolean") return new Set(fixed ? known : []);
  const unknown = fixed.filter((id) => !known.includes(id));
  if (unknown.length > 0) throw new Error(`Unknown flaw: ${unknown.join(", ")}. Choose from ${known.join(", ")}.`);
  return new Set(fixed);
}

function buildShop(shop: Shop): ShopApp {
  const app: ShopApp = new Hono();
  app.use(bodyLimit({ maxSize: MAX_BODY_BYTES }));
  for (const feature of FEATURES) feature.mount(app, shop);
  app.notFound(notFound);
  app.onError((error, c) =>
    error instanceof HTTPException
      ? error.getResponse()
      : page(c, "Something went wrong", html`<p>Please try again in a moment.</p>`, 500),
  );
  return app;
}
