import type { ReactNode } from "react";
import type { Body, Item } from "../../api/index.ts";
import { useSession } from "../../api/session.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { Badge, Code } from "../../ui/display.tsx";
import { Input } from "../../ui/fields.tsx";
import type { Entered } from "../../ui/form.tsx";
import { Notice } from "../../ui/notice.tsx";
import { EventChoices, eventsOf } from "./events.tsx";

export type Webhook = Item<"webhooks.list">;

export function termsOf(form: Entered): Body<"webhooks.create"> {
  return { url: form.text("url"), description: form.optional("description") ?? null, events: eventsOf(form) };
}

export function WebhookFields({ webhook }: { webhook?: Webhook }): ReactNode {
  return (
    <>
      <div className="grid">
        <Input
          name="url"
          label="Address"
          type="url"
          required
          hint="Where to post events. It must start with https://."
          defaultValue={webhook?.url}
        />
        <Input name="description" label="Name (optional)" maxLength={200} defaultValue={webhook?.description ?? ""} />
      </div>
      <EventChoices chosen={webhook?.events ?? ["vulnerability.validated", "pentest.completed"]} />
    </>
  );
}

export function Health({ webhook }: { webhook: Webhook }): ReactNode {
  if (!webhook.active) return <Badge tone="warn">Paused</Badge>;
  return webhook.consecutive_failures > 0 ? <Badge tone="bad">Failing</Badge> : <Badge tone="good">Active</Badge>;
}

export function Hears({ webhook }: { webhook: Webhook }): ReactNode {
  const { teams } = useSession();
  if (webhook.pentest_id) return "One pentest";
  if (webhook.scope === "personal") return "All your pentests";
  return teams.find(({ id }) => id === webhook.owner_id)?.name ?? "A team";
}

export function SecretDialog({ secret, onClose }: { secret: string; onClose: () => void }): ReactNode {
  return (
    <Dialog title="Signing secret" onClose={onClose}>
      <Notice tone="warn">Copy it now. It is not shown again.</Notice>
      <Code label="Secret">{secret}</Code>
      <p className="muted">
        Your receiver uses it to check each call. <code>X-Service-Signature</code> is <code>v1=</code> and the hex
        HMAC-SHA256 of <code>X-Service-Timestamp</code>, a dot and the body.
      </p>
    </Dialog>
  );
}
