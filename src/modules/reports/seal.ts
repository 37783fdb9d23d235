import { createPrivateKey, createPublicKey, type KeyObject, sign } from "node:crypto";
import type { z } from "zod";
import { canonicalJson } from "../../core/crypto.ts";
import type { KeyRing } from "../../core/settings.ts";
import type { Report } from "./schemas.ts";

/** RFC 8410: what comes before the 32-byte seed in an Ed25519 private key. */
const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

type Sealed = Pick<
  z.output<typeof Report>,
  "content_sha256" | "format" | "payload_sha256" | "pentest_id" | "sealed_at"
>;

function privateKey(seed: string): KeyObject {
  const key = Buffer.concat([PKCS8_PREFIX, Buffer.from(seed, "base64url")]);
  return createPrivateKey({ key, format: "der", type: "pkcs8" });
}

/** Signs with the ring's first key. */
export function seal([key]: KeyRing, facts: Sealed): { signature: string; keyId: string } {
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
