import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type PracticeSite, startPracticeSite } from "../practice/index.ts";

/** The practice site of a data folder. It takes the same port each time it can, because pentests name it. */
export async function startOwnPracticeSite(dataDir: string): Promise<PracticeSite> {
  const file = join(dataDir, "practice-port");
  const start = (port: number): Promise<PracticeSite> => startPracticeSite({ port, logged: false });
  const saved = Number(await readFile(file, "utf8").catch(() => 0));
  const site = await start(saved).catch(() => start(0));
  await writeFile(file, new URL(site.url).port);
  return site;
}
