import { Buffer } from "node:buffer";
import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";
import type { KeyRing } from "./settings.ts";

const TAG_BYTES = 16;

/** AES-256-GCM under a named key. `purpose` is authenticated, so a value cannot be moved to another use. */
export interface Vault {
  /** Gives `keyId.nonce.ciphertext`, in base64url. */
  seal(purpose: string, text: string): string;
  open(purpose: string, sealed: string): string;
  /** A keyed hash, for a value that could be guessed from a plain one. It changes when the first key does. */
  digest(purpose: string, data: string | Uint8Array): string;
}

export function createVault(ring: KeyRing): Vault {
  const key = (id: string | undefined): Buffer => {
    const entry = ring.find((candidate) => candidate.id === id);
    if (!entry) throw new Error(`ENCRYPTION_KEYS has no key "${id}"`);
    return Buffer.from(entry.material, "base64url");
  };
  const current = ring[0]?.id;
  return {
    seal(purpose, text) {
      const nonce = randomBytes(12);
      const cipher = createCipheriv("aes-256-gcm", key(current), nonce).setAAD(Buffer.from(purpose));
      const body = Buffer.concat([cipher.update(text, "utf8"), cipher.final(), cipher.getAuthTag()]);
      return `${current}.${nonce.toString("base64url")}.${body.toString("base64url")}`;
    },
    open(purpose, sealed) {
      const [id, nonce = "", encoded = ""] = sealed.split(".");
      const body = Buffer.from(encoded, "base64url");
      const decipher = createDecipheriv("aes-256-gcm", key(id), Buffer.from(nonce, "base64url"));
      decipher.setAAD(Buffer.from(purpose)).setAuthTag(body.subarray(-TAG_BYTES));
      return Buffer.concat([decipher.update(body.subarray(0, -TAG_BYTES)), decipher.final()]).toString("utf8");
    },
    digest(purpose, data) {
      const derived = createHmac("sha256", key(current)).update(`digest:${purpose}`).digest();
      return createHmac("sha256", derived).update(data).digest("hex");
    },
  };
}
