import { createHash, randomBytes, randomInt } from "node:crypto";
import canonicalize from "canonicalize";

const ALPHANUMERIC = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

export function sha256(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}

/** RFC 8785: the same value gives the same bytes, whatever the order of its keys. */
export function canonicalJson(value: object): string {
  return canonicalize(value) ?? "null";
}

export function randomHex(bytes: number): string {
  return randomBytes(bytes).toString("hex");
}

export function randomAlphanumeric(length: number): string {
  return Array.from({ length }, () => ALPHANUMERIC[randomInt(ALPHANUMERIC.length)]).join("");
}
