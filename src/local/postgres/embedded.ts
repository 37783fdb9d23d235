import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { access, constants, cp, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { projectPath } from "../paths.ts";
import type { Backend, Connection } from "./backend.ts";
import { PGLITE_ENTRY, startPglite } from "./pglite-thread.ts";
import { autovacuum } from "./vacuum.ts";

/** PGlite on disk. It has a single connection, so clients take turns. */
export async function openEmbedded(folder: string): Promise<Backend> {
  if (!existsSync(folder)) await createCluster(folder);
  const database = await startPglite(folder);
  await database.query("SET TIME ZONE 'UTC'");
  const vacuumIfDue = autovacuum(database);

  let lastTurn = Promise.resolve();
  async function acquire(): Promise<Connection> {
    const previous = lastTurn;
    let release = () => {};
    lastTurn = new Promise((resolve) => {
      release = resolve;
    });
    await previous;
    await vacuumIfDue();
    return { exchange: database.exchange, release };
  }

  return {
    acquire,
    async close() {
      const turn = await acquire();
      await database.close().finally(() => turn.release(false));
    },
  };
}

/** initdb takes seconds in WebAssembly, so its result is cached. The folder appears whole or not at all. */
async function createCluster(folder: string): Promise<void> {
  const draft = `${folder}.new`;
  await rm(draft, { recursive: true, force: true });
  const template = await templateFolder();
  if (!(await copyTemplate(template, draft))) {
    await (await startPglite(draft)).close();
    await saveTemplate(draft, template);
  }
  await rename(draft, folder);
}

async function templateFolder(): Promise<string> {
  const manifest = await readFile(join(PGLITE_ENTRY, "../../package.json"));
  const release = createHash("sha256").update(manifest).digest("hex").slice(0, 16);
  return projectPath("node_modules/.cache/sallyport", `cluster-${release}`);
}

async function copyTemplate(template: string, cluster: string): Promise<boolean> {
  try {
    // A copy keeps the files' modes, so a template that was made read-only would give a database that cannot write.
    await access(template, constants.W_OK);
    await cp(template, cluster, { recursive: true });
    return true;
  } catch {
    await rm(cluster, { recursive: true, force: true });
    return false;
  }
}

async function saveTemplate(cluster: string, template: string): Promise<void> {
  const draft = `${template}.${randomUUID()}`;
  try {
    await cp(cluster, draft, { recursive: true });
    await rename(draft, template);
  } catch {
    // Another stack saved it first, or the installation is read-only. The cache only saves time.
    await rm(draft, { recursive: true, force: true }).catch(() => undefined);
  }
}
