import type { Egress } from "../../core/egress.ts";
import type { RoeRow } from "../../db/schema/engagement.ts";
import { targetsOf } from "./assess.ts";
import { seekProof } from "./proof.ts";
import { covers, isCurrent, type Proof, splitHostRule } from "./rules.ts";

type Reliance = Pick<RoeRow, "rules" | "provedHosts">;

export interface Lapse {
  /** A host or a `*.` pattern. */
  host: string;
  cause: "expired" | "deleted";
  message: string;
}

/** The hosts that a version was activated for, and whose proof no longer stands. */
export function lapsedProofs({ provedHosts }: Reliance, proofs: Proof[], now: Date): Lapse[] {
  return provedHosts.flatMap((host): Lapse[] => {
    const own = proofs.filter((proof) => proof.verifiedAt && covers(proof, host));
    if (own.some((proof) => isCurrent(proof, now))) return [];
    return own.length > 0
      ? [{ host, cause: "expired", message: `The proof of control of ${host} has passed its 90 days.` }]
      : [{ host, cause: "deleted", message: `The proof of control of ${host} was deleted.` }];
  });
}

/** Looks for each lapsed proof again. The message of one that stays lapsed says what to publish. */
export async function renewProofs(
  egress: Egress,
  lapses: Lapse[],
  { rules, assetUrls, token, now }: Pick<Reliance, "rules"> & { assetUrls: string[]; token: string; now: Date },
): Promise<{ renewed: Proof[]; lapsed: Lapse[] }> {
  const targets = targetsOf(rules, assetUrls);
  const ranges = { allowedCidrs: rules.allowedCidrs, deniedCidrs: rules.deniedCidrs };
  const outcomes = await Promise.all(
    lapses.map(async (lapse) => {
      const { host } = splitHostRule(lapse.host);
      const urls = targets.find(({ pattern }) => pattern === lapse.host)?.urls ?? [];
      const outcome = await seekProof(egress, token, { host, subdomains: host !== lapse.host, urls }, ranges);
      return outcome.proved
        ? { renewed: { host, method: outcome.method, verifiedAt: now } }
        : { lapsed: { ...lapse, message: `${lapse.message} ${outcome.message}` } };
    }),
  );
  return {
    renewed: outcomes.flatMap(({ renewed }) => renewed ?? []),
    lapsed: outcomes.flatMap(({ lapsed }) => lapsed ?? []),
  };
}
