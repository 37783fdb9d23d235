import type { ReactNode } from "react";
import type { Output } from "../../api/index.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { Code } from "../../ui/display.tsx";
import { Notice } from "../../ui/notice.tsx";
import { PROVIDERS } from "./providers.tsx";

export type Saved = Output<"integrations.create">;

export function InboundSteps({ connector }: { connector: Saved }): ReactNode {
  const { inbound } = PROVIDERS[connector.provider];
  if (!inbound || !connector.inbound_url) return null;
  return (
    <>
      <p>1. {inbound.where} Give it this address.</p>
      <Code label="Address">{connector.inbound_url}</Code>
      {connector.webhook_secret ? (
        <>
          <p>2. Give it this secret.</p>
          <Code label="Secret">{connector.webhook_secret}</Code>
        </>
      ) : (
        <p>2. Give it the secret that was shown once. If that is lost, replace it.</p>
      )}
      <p>3. {inbound.events}</p>
    </>
  );
}

export function InboundDialog({ connector, onClose }: { connector: Saved; onClose: () => void }): ReactNode {
  return (
    <Dialog title={`Finish in ${PROVIDERS[connector.provider].name}`} wide onClose={onClose}>
      <Notice tone="warn">Copy the secret now. It is not shown again.</Notice>
      <InboundSteps connector={connector} />
    </Dialog>
  );
}
