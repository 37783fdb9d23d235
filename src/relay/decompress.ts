import type { Transform } from "node:stream";
import { constants, createBrotliDecompress, createInflateRaw, createUnzip } from "node:zlib";
import { type CappedBytes, readCapped } from "../core/bytes.ts";

/** These let a stream that was cut short give what it has. */
const ZLIB = { finishFlush: constants.Z_SYNC_FLUSH };
const BROTLI = { finishFlush: constants.BROTLI_OPERATION_FLUSH };
const MAX_LAYERS = 3;

function decoderFor(coding: string, body: Uint8Array): Transform | undefined {
  if (coding === "gzip" || coding === "x-gzip") return createUnzip(ZLIB);
  if (coding === "br") return createBrotliDecompress(BROTLI);
  if (coding !== "deflate") return undefined;
  // Some servers leave out the zlib wrapper, whose first byte ends in 8.
  return ((body[0] ?? 0) & 0x0f) === 8 ? createUnzip(ZLIB) : createInflateRaw(ZLIB);
}

/** Undoes `Content-Encoding` up to a limit. A body that is not what its label says is left as it came. */
export async function decompress(raw: CappedBytes, encoding: string, maxBytes: number): Promise<CappedBytes> {
  let current = raw;
  for (const coding of encoding.toLowerCase().split(",").reverse().slice(0, MAX_LAYERS)) {
    const decoder = decoderFor(coding.trim(), current.body);
    const decoded = decoder && (await readCapped(decoder.end(current.body), maxBytes).catch(() => undefined));
    if (!decoded) break;
    current = { body: decoded.body, truncated: current.truncated || decoded.truncated };
  }
  return { body: current.body.subarray(0, maxBytes), truncated: current.truncated || current.body.length > maxBytes };
}
