import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { generate } from "selfsigned";
import { projectPath } from "../../src/local/paths.ts";

const FILE = projectPath("dist/test/loopback.pem");

/** One key and certificate for 127.0.0.1, made on first use and kept with the build. */
export function loopbackCertificate(): { key: string; cert: string } {
  if (!existsSync(FILE)) {
    const extensions = [{ name: "subjectAltName", altNames: [{ type: 7, ip: "127.0.0.1" }] }];
    const made = generate([{ name: "commonName", value: "Loopback" }], {
      keySize: 2048,
      days: 3650,
      algorithm: "sha256",
      extensions,
    });
    mkdirSync(dirname(FILE), { recursive: true });
    writeFileSync(`${FILE}.${process.pid}`, `${made.cert}\n${made.private}`);
    renameSync(`${FILE}.${process.pid}`, FILE);
  }
  const pem = readFileSync(FILE, "utf8");
  return { key: pem, cert: pem };
}

/** Lets a stack call HTTPS servers on 127.0.0.1 that show that certificate. */
export function receiverSettings(): Record<string, string> {
  loopbackCertificate();
  return { WEBHOOK_PRIVATE_CIDRS: "127.0.0.1/32", NODE_EXTRA_CA_CERTS: FILE };
}
