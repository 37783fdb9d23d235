import { createHash, randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { type FileHandle, open, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";

// A file holds the object's bytes, its description as JSON, and the length of that JSON. One rename commits them all.
const LENGTH_BYTES = 4;

interface Description {
  key: string;
  headers: Record<string, string>;
  etag: string;
  size: number;
  modified: string;
}

export interface StoredObject extends Description {
  /** The caller closes it. */
  file: FileHandle;
}

/** Streams to a file in `scratch` and then moves it to `path`, so a failure of `body` leaves nothing. Returns the ETag. */
export async function writeObject(
  { path, scratch }: { path: string; scratch: string },
  about: Pick<Description, "key" | "headers">,
  body: AsyncIterable<Buffer>,
): Promise<string> {
  const draft = join(scratch, randomUUID());
  let etag = "";
  async function* described(): AsyncIterable<Buffer> {
    const md5 = createHash("md5");
    let size = 0;
    for await (const chunk of body) {
      md5.update(chunk);
      size += chunk.length;
      yield chunk;
    }
    etag = `"${md5.digest("hex")}"`;
    const json = Buffer.from(JSON.stringify({ ...about, etag, size, modified: new Date().toUTCString() }));
    const length = Buffer.alloc(LENGTH_BYTES);
    length.writeUInt32BE(json.length);
    yield Buffer.concat([json, length]);
  }
  const file = await open(draft, "wx", 0o600);
  try {
    await pipeline(described(), createWriteStream(draft, { fd: file }));
    await rename(draft, path);
    return etag;
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}

export async function openObject(path: string): Promise<StoredObject | undefined> {
  const file = await open(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
  });
  if (!file) return undefined;
  const readBefore = async (end: number, length: number) =>
    (await file.read(Buffer.alloc(length), 0, length, end - length)).buffer;
  try {
    const { size } = await file.stat();
    const length = (await readBefore(size, LENGTH_BYTES)).readUInt32BE();
    const description: Description = JSON.parse((await readBefore(size - LENGTH_BYTES, length)).toString());
    return { ...description, file };
  } catch (error) {
    await file.close();
    throw error;
  }
}

export async function* bytesOf({ file, size }: StoredObject): AsyncIterable<Buffer> {
  if (size > 0) yield* file.createReadStream({ start: 0, end: size - 1, autoClose: false });
}
