import type { Context, Hono } from "hono";
import type { html } from "hono/html";
import type { Customer } from "./customers.ts";
import type { Database } from "./database.ts";

export interface PlantedFlaw {
  id: string;
  cwe: number;
  /** "/" for a flaw of the whole site. A segment such as ":id" stands for any. */
  path: string;
  /** Null when the input has no name, or there is none. */
  parameter: string | null;
  title: string;
  /** It is filed for review, as no request can prove it. */
  candidate?: true;
}

/** Safe behaviour that a careless scanner would report. */
export interface LookAlike {
  id: string;
  path: string;
  parameter: string | null;
  /** The id of the planted flaw that it could be mistaken for. */
  resembles: string;
}

export function flaw(id: string, cwe: number, path: string, parameter: string | null, title: string): PlantedFlaw {
  return { id, cwe, path, parameter, title };
}

export function lookAlike(id: string, path: string, parameter: string | null, resembles: PlantedFlaw): LookAlike {
  return { id, path, parameter, resembles: resembles.id };
}

interface ShopEnv {
  Variables: {
    nonce: string;
    formToken: string;
    sessionId: string;
    /** Known by the session cookie on pages, and by the bearer token under /api. */
    customer: Customer | undefined;
    /** What the whole site adds to the footer of the small shop's pages. */
    footer: ReturnType<typeof html> | undefined;
  };
}

export type ShopApp = Hono<ShopEnv>;
export type ShopContext = Context<ShopEnv>;

export interface Shop {
  database: Database;
  partnerUrl: string | undefined;
  tokenSeconds: number;
  fetchUrl(url: string): unknown;
  /** Asked on every request, so that the switch takes effect at once. */
  has(flaw: PlantedFlaw): boolean;
}

/** One part of the shop, with the answer key for its own routes. */
export interface Feature {
  flaws?: PlantedFlaw[];
  lookAlikes?: LookAlike[];
  harmfulPaths?: string[];
  mount(app: ShopApp, shop: Shop): void;
}
