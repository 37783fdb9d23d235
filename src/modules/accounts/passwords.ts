import { Buffer } from "node:buffer";
import { randomBytes, scryptSync } from "node:crypto";

/** 16 MiB for each hash, which fits a Worker; the platform caps N × r × p at 2^20. */
const COST = { N: 2 ** 14, r: 8, p: 5 };

/** Gives `scrypt$N$r$p$salt$hash`, so that the cost can change without locking anyone out. */
export function hashPassword(password: string): string {
  const salt = randomBytes(16);
  const hash = Buffer.from(scryptSync(password.normalize("NFKC"), salt, 32, COST));
  return ["scrypt", COST.N, COST.r, COST.p, salt.toString("base64url"), hash.toString("base64url")].join("$");
}
