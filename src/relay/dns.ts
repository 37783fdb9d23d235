import { lookup, Resolver } from "node:dns/promises";
import type { Resolve } from "../core/destination.ts";

/** Long enough that a slow lookup is not paid again by the retry that it caused. */
const KEEP_MS = 5000;

function emptyIfAbsent(error: NodeJS.ErrnoException): never[] {
  if (error.code === "ENOTFOUND" || error.code === "ENODATA") return [];
  throw error;
}

/** The machine's own resolver, hosts file included, with IPv4 first. */
export function createSystemResolver(): Resolve {
  const recent = new Map<string, Promise<string[]>>();
  return (host) => {
    const known = recent.get(host);
    if (known) return known;
    const answer = lookup(host, { all: true }).then(
      (found) => found.sort((a, b) => a.family - b.family).map(({ address }) => address),
      emptyIfAbsent,
    );
    recent.set(host, answer);
    const forget = (): boolean => recent.delete(host);
    answer.then(() => setTimeout(forget, KEEP_MS).unref(), forget);
    return answer;
  };
}

export async function lookUpTxt(name: string): Promise<string[]> {
  const records = await new Resolver({ timeout: 2000, tries: 2 }).resolveTxt(name).catch(emptyIfAbsent);
  return records.map((pieces) => pieces.join(""));
}
