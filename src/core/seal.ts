import { createPrivateKey, createPublicKey, type KeyObject, sign } from "node:crypto";
import { canonicalJson } from "./crypto.ts";
import type { KeyRing } from "./settings.ts";

/** RFC 8410: what comes before the 32-byte seed in an Ed25519 private key. */
const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

function privateKey(seed: string): KeyObject {
  const key = Buffer.concat([PKCS8_PREFIX, Buffer.from(seed, "base64url")]);
  return createPrivateKey({ key, format: "der", type: "pkcs8" });
}

/** Ed25519 over the canonical JSON of `facts`, with the ring's first key. */
export function seal([key]: KeyRing, facts: object): { signature: string; keyId: string } {
  if (!key) throw new Error("SEAL_KEYS holds no key");
  const signature = sign(null, Buffer.from(canonicalJson(facts)), privateKey(key.material));
  return { signature: Buffer.from(signature).toString("base64url"), keyId: key.id };
}

/** The public half of every key, so that seals made before a rotation still verify. */
export function publicKeySet(ring: KeyRing): { keys: object[] } {
  return {
    keys: ring.map(({ id, material }) => {
      const { x } = createPublicKey(privateKey(material)).export({ format: "jwk" });
      return { kty: "OKP", crv: "Ed25519", x, kid: id, use: "sig", alg: "EdDSA" };
    }),
  };
}
