import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Miniflare, NoOpLog } from "miniflare";
import { type Bundle, readAssets, readBundle } from "../../src/local/bundles.ts";
import { projectPath } from "../../src/local/paths.ts";
// Importing it also gives this workerd the stack's own V8 flags.
import { LOOPBACK } from "../../src/local/runtime.ts";
import { Client } from "../support/client.ts";
import type { TestStack } from "../support/stack.ts";
import type { Tenant } from "../support/tenant.ts";

type Host = "api" | "stream";

export interface Counter {
  count(
    tenant: Tenant,
    host: Host,
    method: string,
    path: string,
    body?: unknown,
  ): Promise<{ status: number; trips: number; refusal: string }>;
  close(): Promise<void>;
}

function wrapped(host: Host): Bundle {
  const folder = projectPath("dist/workers", host);
  const moduleOf = (name: string, file: string) => ({
    type: "ESModule" as const,
    path: join(folder, name),
    contents: readFileSync(file, "utf8"),
  });
  const modules = [
    moduleOf("counting.js", projectPath("test/contract/counting-worker.js")),
    moduleOf("worker.js", join(folder, `${host}.js`)),
  ];
  return { ...readBundle(host), modules, unsafeDirectSockets: [{ host: LOOPBACK, port: 0 }] } as Bundle;
}

/** A second copy of the public Workers on a stack's services, which counts each request's round trips. */
export async function startCounter(stack: TestStack): Promise<Counter> {
  const hosts = { api: wrapped("api"), stream: wrapped("stream") };
  const runtime = new Miniflare({
    host: LOOPBACK,
    cf: false,
    log: new NoOpLog(),
    workers: [hosts.api, hosts.stream, readBundle("render"), readAssets()].map((worker) => ({
      ...worker,
      bindings: { ...stack.settings, LOG_LEVEL: "error" },
    })),
  });
  await runtime.ready;
  return {
    async count(tenant, host, method, path, body) {
      const { origin } = await runtime.unsafeGetDirectURL(hosts[host].name);
      const client = new Client(
        origin + (host === "api" ? new URL(stack.base_url).pathname : ""),
        tenant[host].headers,
      );
      const response = await client.fetch(method, path, body);
      return {
        status: response.status,
        trips: Number(response.headers.get("x-round-trips")),
        refusal: await response.text(),
      };
    },
    close: () => runtime.dispose(),
  };
}
