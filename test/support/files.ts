import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { copiesIn, realBucket } from "./bucket.ts";
import type { TestStack } from "./stack.ts";

const fromBase64 = (text: string) => Buffer.from(text, "base64");

/** The smallest files of their kinds: one pixel, or no page. */
export const SAMPLES = {
  png: fromBase64("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="),
  gif: fromBase64("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"),
  webp: fromBase64("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA=="),
  jpg: Buffer.from("ffd8ffe000104a46494600010100000100010000ffd9", "hex"),
  pdf: Buffer.from("%PDF-1.4\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n"),
};

export function formOf(files: [name: string, content: string | Uint8Array, type?: string][], field = "files[]") {
  const form = new FormData();
  for (const [name, content, type] of files) form.append(field, new Blob([content], { type }), name);
  return form;
}

/** How many files of the stack's object store hold the text. */
export async function storedCopies(stack: TestStack, text: string): Promise<number> {
  const bucket = realBucket();
  if (bucket) return copiesIn(bucket, text);
  const store = join(stack.dataDir, "files");
  const names = await readdir(store, { recursive: true });
  const holds = await Promise.all(
    names.map(async (name) => (await readFile(join(store, name)).catch(() => "")).includes(text)),
  );
  return holds.filter(Boolean).length;
}
