export interface CappedBytes {
  body: Uint8Array;
  truncated: boolean;
}

/** Reads a stream up to a limit, and cancels the rest. */
export async function readCapped(stream: AsyncIterable<Uint8Array>, maxBytes: number): Promise<CappedBytes> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return { body: Buffer.concat(chunks, Math.min(size, maxBytes)), truncated: size > maxBytes };
}
