import type { Context, Hono } from "hono";
import type { Database } from "./database.ts";

export interface PlantedFlaw {
  id: string;
  cwe: number;
  /** "/" for a flaw of the whole site. */
  path: string;
  parameter: string | null;
  title: string;
}

/** Safe behaviour that a careless scanner would report. */
export interface LookAlike {
  id: string;
  path: string;
  parameter: string | null;
  /** The id of the planted flaw that it could be mistaken for. */
  resembles: string;
}

interface ShopEnv {
  Variables: { nonce: string; formToken: string };
}

export type ShopApp = Hono<ShopEnv>;
export type ShopContext = Context<ShopEnv>;

export interface Shop {
  database: Database;
  partnerUrl: string | undefined;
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
