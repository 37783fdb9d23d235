import { secret } from "../core/settings.ts";
import { parseEndpoint } from "../core/urls.ts";
import { startRelay } from "../relay/server.ts";
import { cannot, printResult } from "./output.ts";

export async function runRelay(options: { host: string; port: number; json: boolean }): Promise<void> {
  const { host, port } = options;
  // Node would take an empty host to mean every interface.
  if (host.trim() === "") throw new Error("--host needs an address, such as 127.0.0.1.");
  const { RELAY_SECRET = "", OWN_ENDPOINTS = "" } = process.env;
  const fault = RELAY_SECRET ? secret.safeParse(RELAY_SECRET).error?.issues[0]?.message : "is not set";
  if (fault) {
    throw new Error(`RELAY_SECRET ${fault}. Give it the Workers' value; \`openssl rand -hex 32\` makes a new one.`);
  }
  const ownEndpoints = OWN_ENDPOINTS.split(/[\s,]+/).filter(Boolean);
  const unreadable = ownEndpoints.find((endpoint) => !parseEndpoint(endpoint));
  if (unreadable) throw new Error(`OWN_ENDPOINTS holds "${unreadable}". Write each entry as host or host:port.`);

  const relay = await startRelay({ secret: RELAY_SECRET, host, port, ownEndpoints }).catch(
    cannot(`listen on ${host}, port ${port}`, "Choose another --host or --port."),
  );
  const toldToStop = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
  });
  printResult(options, { url: relay.url }, [`The relay is listening at ${relay.url}. Put TLS in front of it.`]);
  await toldToStop;
  await relay.close();
}
