import { baseName, refusedFile, type SentFile } from "./content.ts";

/** Reads a base64 data URL, or bare base64, in either alphabet and with any line wrapping. */
export function fileFromDataUrl(name: string, data: string): SentFile {
  const [prefix = "", header] = /^\s*data:([^,]{0,500}),/i.exec(data) ?? [];
  if (header !== undefined && !/;\s*base64\s*$/i.test(header)) {
    throw refusedFile(baseName(name), "must be in base64, as in data:image/png;base64,…");
  }
  const digits = data
    .slice(prefix.length)
    .replace(/\s+/g, "")
    .replace(/={1,2}$/, "");
  // Buffer skips what it cannot read, and would store a damaged file.
  if (/[^\w+/-]/.test(digits) || digits.length % 4 === 1) throw refusedFile(baseName(name), "is not valid base64");
  return { name, declaredType: header ?? "", bytes: Buffer.from(digits, "base64") };
}
