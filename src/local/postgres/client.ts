import { Client } from "@neondatabase/serverless";
import { WebSocket } from "ws";
import type { Gateway } from "./gateway.ts";

/** Connects Neon's driver to the gateway from Node. The caller ends the client. */
export async function connectThrough(gateway: Pick<Gateway, "url" | "connectionString">): Promise<Client> {
  const client = new Client(gateway.connectionString);
  client.neonConfig.webSocketConstructor = WebSocket;
  client.neonConfig.useSecureWebSocket = false;
  client.neonConfig.wsProxy = () => `${new URL(gateway.url).host}/v2`;
  // A lost connection also fails the query in progress, which is where the caller hears of it.
  client.on("error", () => undefined);
  await client.connect();
  return client;
}
