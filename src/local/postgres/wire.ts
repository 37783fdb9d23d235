/** Splits a byte stream into Postgres messages: a type byte, then a length that counts itself. */
export class MessageReader {
  #chunks: Buffer[] = [];
  #size = 0;

  push(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
  }

  /** The next whole message, if it has arrived. Only a client's opening message has no type byte. */
  next({ typed } = { typed: true }): Buffer | undefined {
    const offset = typed ? 1 : 0;
    const length = this.#peek(offset + 4)?.readInt32BE(offset);
    if (length === undefined) return undefined;
    if (length < 4) throw new Error("invalid message length");
    const data = this.#peek(offset + length);
    if (!data) return undefined;
    this.#chunks[0] = data.subarray(offset + length);
    this.#size -= offset + length;
    return data.subarray(0, offset + length);
  }

  #peek(bytes: number): Buffer | undefined {
    if (this.#size < bytes) return undefined;
    if ((this.#chunks[0]?.length ?? 0) < bytes) this.#chunks = [Buffer.concat(this.#chunks)];
    return this.#chunks[0];
  }
}

export function typeOf(message: Buffer): string {
  return message.toString("latin1", 0, 1);
}

function encode(type: string, body: string): Buffer {
  const message = Buffer.from(`${type}\0\0\0\0${body}`);
  message.writeInt32BE(message.length - 1, 1);
  return message;
}

export const ASK_FOR_PASSWORD = encode("R", "\0\0\0\x03");
export const SIGNED_IN = Buffer.concat([encode("R", "\0\0\0\0"), encode("Z", "I")]);

export function fatalError(code: string, text: string): Buffer {
  return encode("E", `SFATAL\0C${code}\0M${text}\0\0`);
}
