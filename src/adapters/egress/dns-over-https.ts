import * as z from "zod";
import { lookupTurns } from "./lookup-turns.ts";
import { withTimeLimit } from "./time-limit.ts";

const TYPES = { A: 1, TXT: 16, AAAA: 28 } as const;
const NO_ERROR = 0;
const NO_SUCH_NAME = 3;
const LOOKUP_MS = 5000;

const Reply = z.object({
  Status: z.number(),
  Answer: z.array(z.object({ type: z.number(), data: z.string() })).default([]),
});

export interface Dns {
  resolve(host: string): Promise<string[]>;
  resolveTxt(name: string): Promise<string[]>;
}

/** The runtime's `node:dns` gives CNAME targets as addresses and hides a failed query, so this asks for itself. */
export function createDnsOverHttps(endpoint: string): Dns {
  function ask(name: string, type: keyof typeof TYPES): Promise<string[]> {
    return withTimeLimit(LOOKUP_MS, undefined, async (signal) => {
      const url = `${endpoint}?${new URLSearchParams({ name, type })}`;
      const response = await fetch(url, { headers: { accept: "application/dns-json" }, signal });
      if (!response.ok) throw new Error(`DNS could not be asked for ${name}: HTTP ${response.status}`);
      const { Status, Answer } = Reply.parse(await response.json());
      if (Status !== NO_ERROR && Status !== NO_SUCH_NAME) {
        throw new Error(`DNS could not be asked for ${name}: response code ${Status}`);
      }
      return Answer.filter((record) => record.type === TYPES[type]).map((record) => record.data);
    });
  }

  const inTurn = lookupTurns();
  const query: typeof ask = (name, type) => inTurn(() => ask(name, type));

  return {
    async resolve(host) {
      // RFC 6761: these names are loopback, and are never put to DNS.
      if (host === "localhost" || host.endsWith(".localhost")) return ["127.0.0.1"];
      return (await Promise.all([query(host, "A"), query(host, "AAAA")])).flat();
    },
    resolveTxt: async (name) => (await query(name, "TXT")).map(joinPieces),
  };
}

/** A TXT record comes as one or more quoted strings. */
function joinPieces(data: string): string {
  if (!data.startsWith('"')) return data;
  return Array.from(data.matchAll(/"((?:[^"\\]|\\.)*)"/g), ([, piece = ""]) => piece.replace(/\\(["\\])/g, "$1")).join(
    "",
  );
}
