import { X509Certificate } from "node:crypto";
import { rootCertificates } from "node:tls";
import { asUtf8 } from "../../core/uploads/encoding.ts";
import { readInput } from "./files.ts";

/** The file's certificates in PEM. TLS itself passes over a bad one in silence. */
export async function readCertificates(file: string): Promise<string> {
  const text = asUtf8(await readInput(file, "the CA file")).toString();
  const blocks = text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  if (!blocks) throw new Error(`${file} holds no certificate in PEM, which starts with -----BEGIN CERTIFICATE-----.`);
  try {
    return blocks.map((block) => new X509Certificate(block).toString()).join("");
  } catch (cause) {
    throw new Error(`${file} holds a damaged certificate.`, { cause });
  }
}

export async function trustForFetch(ca: string): Promise<void> {
  const { Agent, setGlobalDispatcher } = await import("undici");
  setGlobalDispatcher(new Agent({ connect: { ca: [...rootCertificates, ca] } }));
}
