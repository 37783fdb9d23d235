import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { html } from "hono/html";
import { HTTPException } from "hono/http-exception";
import { openDatabase } from "./database.ts";
import type { Feature, Shop, ShopApp } from "./feature.ts";
import { fetchCallback } from "./features/preview.ts";
import { SMALL_SHOP, WHOLE_SITE } from "./features.ts";
import { notFound, page } from "./layout.ts";

export {
  classOf,
  HARMFUL_PATHS,
  isHarmfulPath,
  LOOK_ALIKES,
  matchesPath,
  PLANTED,
  SMALL_PLANTED,
} from "./answer-key.ts";
export { identitiesFor } from "./customers.ts";

const MAX_BODY_BYTES = 64 * 1024;
const DEFAULT_TOKEN_SECONDS = 5;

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
  /** Serves only the pages that need no login, with the flaws of `SMALL_PLANTED`. */
  small?: boolean;
  /** Whether `requests` is filled, as it is by default. It grows without limit. */
  logged?: boolean;
  /** How long a bearer token lasts. */
  tokenSeconds?: number;
  /** Stands in for the network when the site is made to fetch a URL. */
  fetchUrl?: (url: string) => unknown;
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
  const { partnerUrl, tokenSeconds = DEFAULT_TOKEN_SECONDS, fetchUrl = fetchCallback } = options;
  const features = options.small ? SMALL_SHOP : WHOLE_SITE;
  let fixedIds = resolveFixed(features, options.fixed ?? false);
  const database = await openDatabase();
  const app = buildShop(features, {
    database,
    partnerUrl,
    tokenSeconds,
    fetchUrl,
    has: (flaw) => !fixedIds.has(flaw.id),
  });
  const respond = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const requests: LoggedRequest[] = [];
  const server = createServer((request, response) => {
    const { method = "", url = "" } = request;
    if (options.logged !== false)
      requests.push({ at: Date.now(), method, url, userAgent: request.headers["user-agent"] ?? "" });
    void respond(request, response);
  });
  // On a busy machine, an idle connection could time out just as a client uses it again.
  server.keepAliveTimeout = 0;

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
      fixedIds = resolveFixed(features, fixed);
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

function resolveFixed(features: Feature[], fixed: boolean | readonly string[]): Set<string> {
  const known = features.flatMap((feature) => feature.flaws ?? []).map((flaw) => flaw.id);
  if (typeof fixed === "boolean") return new Set(fixed ? known : []);
  const unknown = fixed.filter((id) => !known.includes(id));
  if (unknown.length > 0) throw new Error(`Unknown flaw: ${unknown.join(", ")}. Choose from ${known.join(", ")}.`);
  return new Set(fixed);
}

function buildShop(features: Feature[], shop: Shop): ShopApp {
  const app: ShopApp = new Hono();
  app.use(bodyLimit({ maxSize: MAX_BODY_BYTES }));
  for (const feature of features) feature.mount(app, shop);
  app.notFound(notFound);
  app.onError((error, c) =>
    error instanceof HTTPException
      ? error.getResponse()
      : page(c, "Something went wrong", html`<p>Please try again in a moment.</p>`, 500),
  );
  return app;
}
