import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

interface Loopback {
  url: string;
  port: number;
  /** `METHOD target` of each request, as it came. */
  log: string[];
  close(): Promise<void>;
}

/** A server on 127.0.0.1 that lasts until the end of the test. */
export async function serveLoopback(
  handle: RequestListener = (_, response) => response.end("ok"),
  certificate?: { key: string; cert: string },
): Promise<Loopback> {
  const log: string[] = [];
  const listener: RequestListener = (request, response) => {
    log.push(`${request.method} ${request.url}`);
    handle(request, response);
  };
  const server = certificate ? createTlsServer(certificate, listener) : createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const close = (): Promise<void> =>
    new Promise((done) => {
      server.close(() => done());
      server.closeAllConnections();
    });
  onTestFinished(close);
  return { url: `${certificate ? "https" : "http"}://127.0.0.1:${port}`, port, log, close };
}
