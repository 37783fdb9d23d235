import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { createClient } from "../client/api.ts";
import type { CatalogName, LoadedEntry } from "../db/schema/catalogs.ts";
import { readCatalogFile } from "./catalog-files.ts";
import { printable } from "./terminal.ts";

/** Reads every file before it sends anything. Files of one catalogue are sent as one load. */
export async function loadCatalogs(files: string[], options: { url: string; apiKey: string }): Promise<void> {
  const url = URL.parse(options.url);
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error("--url must be an http or https address.");
  const baseUrl = url.origin + (url.pathname.replace(/\/+$/, "") || "/api/v2");

  const loads = new Map<CatalogName, LoadedEntry[]>();
  for (const file of files) {
    try {
      // npm runs a script in the project's folder, and says in INIT_CWD where the user was.
      const { catalog, entries } = readCatalogFile(await readFile(resolve(process.env.INIT_CWD ?? "", file), "utf8"));
      loads.set(catalog, [...(loads.get(catalog) ?? []), ...entries]);
    } catch (error) {
      throw new Error(printable(`${file}: ${error instanceof Error ? error.message : error}`));
    }
  }

  const client = createClient(baseUrl, options.apiKey);
  for (const [catalog, entries] of loads) {
    const { loaded, total } = await client
      .put<{ loaded: number; total: number }>(`/admin/catalogs/${catalog}`, { entries })
      .catch((error: unknown) => {
        throw error instanceof TypeError ? new Error(`Sallyport did not answer at ${baseUrl}. Check --url.`) : error;
      });
    console.log(`${catalog}: ${loaded} loaded, ${total} in all`);
  }
}
