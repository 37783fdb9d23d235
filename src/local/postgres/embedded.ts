import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, readFile, rename, rm } from "node:fs/promises";
import { PGlite } from "@electric-sql/pglite";
import { projectPath } from "../paths.ts";
import type { Backend, Connection } from "./backend.ts";

/** PGlite on disk. It has a single connection, so clients take turns. */
export async function openEmbedded(folder: string): Promise<Backend> {
  if (!existsSync(folder)) await createCluster(folder);
  const database = await PGlite.create(folder);
  await database.exec("SET TIME ZONE 'UTC'");

  let lastTurn = Promise.resolve();
  async function acquire(): Promise<Connection> {
    const previous = lastTurn;
    let release = () => {};
    lastTurn = new Promise((resolve) => {
      release = resolve;
    });
    await previous;
    // The copy matters: PGlite reuses its output buffer.
    return { exchange: async (messages) => Buffer.from(await database.execProtocolRaw(messages)), release };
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
  if (existsSync(template)) {
    await cp(template, draft, { recursive: true });
  } else {
    await (await PGlite.create(draft)).close();
    await saveTemplate(draft, template);
  }
  await rename(draft, folder);
}

async function templateFolder(): Promise<string> {
  const manifest = await readFile(projectPath("node_modules/@electric-sql/pglite/package.json"));
  const release = createHash("sha256").update(manifest).digest("hex").slice(0, 16);
  return projectPath("node_modules/.cache/sallyport", `cluster-${release}`);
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
