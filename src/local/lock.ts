import { createHash } from "node:crypto";
import { once } from "node:events";
import { realpath, rm } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { setTimeout as pause } from "node:timers/promises";

// A stack that was just told to stop needs a moment to let go.
const PATIENCE_MS = 2000;
const RETRY_MS = 100;

export class FolderInUse extends Error {}

/**
 * Claims a data folder for this process, and returns what releases it. The lock is a listening local socket named
 * after the folder: unlike a file with a process id, it ends with its process, however that ends.
 */
export async function lockFolder(folder: string): Promise<() => Promise<void>> {
  const address = socketAddress(await realpath(folder));
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const server = createServer((socket) => socket.destroy());
    try {
      await once(server.listen(address), "listening");
      return () => new Promise((resolve) => server.close(() => resolve()));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    }
    if (Date.now() > deadline) {
      throw new FolderInUse(
        `The data folder ${folder} is already in use by another Sallyport. Stop that one, or choose another folder with --data.`,
      );
    }
    if (address.startsWith("/") && !(await answers(address))) await rm(address, { force: true });
    else await pause(RETRY_MS);
  }
}

function socketAddress(folder: string): string {
  const name = `sallyport-${createHash("sha256").update(folder).digest("hex").slice(0, 32)}`;
  if (process.platform === "linux") return `\0${name}`;
  if (process.platform === "win32") return `\\\\.\\pipe\\${name}`;
  // Elsewhere the socket is a file, which a crash leaves behind. Its path may be about 100 bytes at most.
  return `/tmp/${name}.sock`;
}

function answers(address: string): Promise<boolean> {
  const socket = connect(address);
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
