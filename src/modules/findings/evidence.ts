import { canonicalJson, sha256 } from "../../core/crypto.ts";
import type { Evidence } from "../../db/schema/findings.ts";

export function evidenceDigest(evidence: Evidence | null | undefined): string | null {
  return evidence ? sha256(canonicalJson(evidence)) : null;
}
