import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";

const hex = (bytes: number) => randomBytes(bytes).toString("hex");
const keyRing = () => `local-${hex(4)}:${randomBytes(32).toString("base64url")}`;
const made = (make: () => string) => z.string().min(1).default(make);
const random = made(() => hex(32));

const SecretsSchema = z.looseObject({
  // The prefix meets any rule on kinds of character.
  operatorPassword: made(() => `Sp1-${hex(12)}`),
  operatorApiKey: made(() => `rk_${hex(20)}`),
  databasePassword: random,
  redisToken: random,
  qstashToken: random,
  qstashCurrentSigningKey: random,
  qstashNextSigningKey: random,
  s3AccessKeyId: made(() => hex(16)),
  s3SecretAccessKey: random,
  mailApiKey: made(() => `re_${hex(16)}`),
  relaySecret: random,
  jwtSecret: random,
  encryptionKeys: made(keyRing),
  sealKeys: made(keyRing),
});

export type Secrets = z.output<typeof SecretsSchema>;

/** The data folder's secrets. Any that it does not have yet are made and saved. */
export function loadSecrets(dataDir: string): Secrets {
  const file = join(dataDir, "secrets.json");
  const saved = existsSync(file) ? readFileSync(file, "utf8") : "{}";
  let secrets: Secrets;
  try {
    secrets = SecretsSchema.parse(JSON.parse(saved));
  } catch {
    throw new Error(`${file} is damaged. Restore it from a backup, or choose another folder with --data.`);
  }
  if (JSON.stringify(secrets) !== JSON.stringify(JSON.parse(saved))) writePrivateJson(file, secrets);
  return secrets;
}

/** Writes a file that only its owner can read, whole or not at all. */
export function writePrivateJson(file: string, value: object): void {
  writeFileSync(`${file}.new`, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600, flush: true });
  renameSync(`${file}.new`, file);
}
