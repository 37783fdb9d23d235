import type { Egress } from "../../core/egress.ts";
import type { Settings } from "../../core/settings.ts";
import { hostOf, portOf } from "../../core/urls.ts";
import { createDirectEgress } from "./direct.ts";
import { createDnsOverHttps } from "./dns-over-https.ts";
import { createRelayEgress } from "./relay.ts";

type EgressSettings = Pick<
  Settings,
  "API_URL" | "STREAM_URL" | "JOBS_URL" | "RELAY_URL" | "RELAY_SECRET" | "DIRECT_EGRESS" | "OWN_ENDPOINTS"
>;

const PUBLIC_RESOLVER = "https://cloudflare-dns.com/dns-query";

/**
 * Connectors count as `webhooks`, and proofs of control as `targets`. Each request makes an egress of its own: lookups
 * queue in it, and the runtime cancels a request that waits only on another request's work.
 */
export function egressMaker(settings: EgressSettings, use: "targets" | "webhooks"): () => Egress {
  const { API_URL, STREAM_URL, JOBS_URL, RELAY_URL, RELAY_SECRET, DIRECT_EGRESS } = settings;
  const ownEndpoints = [API_URL, STREAM_URL, JOBS_URL, RELAY_URL]
    .flatMap((text) => (text ? new URL(text) : []))
    .map((url) => `${hostOf(url)}:${portOf(url)}`)
    .concat(settings.OWN_ENDPOINTS);
  if (DIRECT_EGRESS === "all" || DIRECT_EGRESS === use) {
    return () => createDirectEgress(ownEndpoints, createDnsOverHttps(PUBLIC_RESOLVER));
  }
  if (!RELAY_URL || !RELAY_SECRET)
    throw new Error("RELAY_URL and RELAY_SECRET are needed unless DIRECT_EGRESS is all.");
  return () => createRelayEgress({ url: RELAY_URL, secret: RELAY_SECRET, ownEndpoints });
}
