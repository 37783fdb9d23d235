import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** `drop` lets the service act, and resets the connection in place of its answer. */
export type Cut = "reset" | "drop" | "silent";

/** A TCP proxy on loopback in front of one server, which can fail as a network does. */
export class FaultProxy {
  url = "";
  /** Answers dropped so far. */
  dropped = 0;
  private mode: Cut | undefined;
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (caller) => this.join(caller));

  /** `dooms` picks the requests whose answers a `drop` loses. */
  constructor(
    private readonly target: () => string,
    private readonly dooms: (request: Buffer) => boolean,
  ) {}

  async start(): Promise<this> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  cut(mode: Cut): void {
    this.mode = mode;
    if (mode === "reset") this.resetAll();
  }

  heal(): void {
    // A connection that has lost bytes cannot go on.
    if (this.mode === "silent") this.resetAll();
    this.mode = undefined;
  }

  close(): void {
    this.server.close();
    this.resetAll();
  }

  private resetAll(): void {
    for (const socket of this.sockets) socket.resetAndDestroy();
  }

  private join(caller: Socket): void {
    caller.on("error", () => {});
    if (this.mode === "reset") return void caller.resetAndDestroy();
    const { hostname, port } = new URL(this.target());
    const service = connect({ host: hostname, port: Number(port || 5432), noDelay: true }).on("error", () => {});
    let doomed = false;
    this.sockets.add(caller);
    caller.on("data", (chunk) => {
      if (this.mode === "silent") return;
      doomed ||= this.mode === "drop" && this.dooms(chunk);
      service.write(chunk);
    });
    service.on("data", (chunk) => {
      if (this.mode === "silent" || !caller.writable) return;
      if (!doomed) return void caller.write(chunk);
      this.dropped++;
      caller.resetAndDestroy();
    });
    caller.on("end", () => this.sockets.delete(caller));
    caller.on("close", () => {
      this.sockets.delete(caller);
      service.destroy();
    });
    service.on("close", () => {
      if (this.mode === "silent") return;
      // Node cannot reset a socket that is shutting down.
      this.sockets.delete(caller);
      caller.end();
    });
  }
}
