import { randomAlphanumeric, sha256 } from "./crypto.ts";

const TOKEN_PREFIX = "rk_";

/** What is stored for an API token, or null when the text is no token. */
export function apiKeyHash(key: string, legacyPrefix: string = TOKEN_PREFIX): string | null {
  const secret = key.slice(-40);
  const known = [TOKEN_PREFIX, legacyPrefix].includes(key.slice(0, -40));
  return known && /^[A-Za-z0-9]{40}$/.test(secret) ? sha256(secret) : null;
}

/** A new token as its holder sends it, and the two things that are stored of it. */
export function newApiKey(): { key: string; secretHash: string; hint: string } {
  const secret = randomAlphanumeric(40);
  return { key: TOKEN_PREFIX + secret, secretHash: sha256(secret), hint: secret.slice(-4) };
}
