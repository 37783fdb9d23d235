import { createServer } from "node:http";
import { WebSocketServer } from "ws";
import { type Listening, listen, sendJson } from "../http.ts";
import { openEmbedded } from "./embedded.ts";
import { answerQuery } from "./over-http.ts";
import { serveClient } from "./over-websocket.ts";
import { openPooled } from "./pooled.ts";

interface GatewayOptions {
  /** Where PGlite keeps its files. Unused when there is a `databaseUrl`. */
  dir: string;
  /** What clients must present: URL-safe text, unrelated to the password in `databaseUrl`. */
  password: string;
  databaseUrl?: string;
}

export interface Gateway extends Listening {
  connectionString: string;
}

/** Serves Neon's two transports, `POST /sql` and a WebSocket at `/v2`, in front of PGlite or a Postgres server. */
export async function startGateway({ dir, password, databaseUrl }: GatewayOptions): Promise<Gateway> {
  const backend = await (databaseUrl ? openPooled(databaseUrl) : openEmbedded(dir));
  const server = createServer((request, response) => {
    if (request.method !== "POST" || request.url !== "/sql") return sendJson(response, 404, { message: "not found" });
    answerQuery(backend, password, request, response).catch(({ message }: Error) =>
      sendJson(response, 503, { message }),
    );
  });
  const listening = await listen(server);
  const sockets = new WebSocketServer({ server, path: "/v2" });
  sockets.on("connection", (socket) => serveClient(backend, password, socket));

  return {
    url: listening.url,
    connectionString: `postgres://sallyport:${password}@127.0.0.1/sallyport`,
    async close() {
      await listening.close();
      await backend.close();
    },
  };
}
