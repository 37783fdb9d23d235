import type { Services } from "./context.ts";
import type { AddressPolicy } from "./egress.ts";
import { invalid } from "./errors.ts";
import { ServiceDown } from "./ports.ts";
import type { Settings } from "./settings.ts";

/** Where a webhook or a connector may point. */
export function receiverPolicy(settings: Settings): AddressPolicy {
  return { privateCidrs: settings.WEBHOOK_PRIVATE_CIDRS, allowedCidrs: [], deniedCidrs: [] };
}

/** Refuses, as a fault of `field`, an address that a request could not be sent to now. Each send checks it again. */
export async function assertReachable({ egress, settings }: Services, field: string, url: string): Promise<void> {
  const inspection = await egress.webhooks.inspect(url, receiverPolicy(settings));
  if (inspection.kind === "allowed") return;
  if (inspection.reason === "egress_unavailable") throw new ServiceDown("relay", inspection.message);
  const hint =
    inspection.reason === "reserved_address" ? " Only the operator's WEBHOOK_PRIVATE_CIDRS opens such a range." : "";
  throw invalid({ [field]: inspection.message + hint });
}
