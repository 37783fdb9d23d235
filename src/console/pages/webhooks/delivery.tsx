import type { ReactNode } from "react";
import { type Item, useApi } from "../../api/index.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { Badge, Code, Facts, Time } from "../../ui/display.tsx";
import { number } from "../../ui/format.ts";
import { Loaded } from "../../ui/states.tsx";
import { Table } from "../../ui/table.tsx";
import { eventLabel } from "./events.tsx";

export type Delivery = Item<"deliveries.list">;

export const STATES = {
  delivered: { label: "Delivered", tone: "good" },
  pending: { label: "Waiting", tone: "warn" },
  dead: { label: "Failed", tone: "bad" },
} as const;

export function DeliveryState({ status }: Pick<Delivery, "status">): ReactNode {
  return <Badge tone={STATES[status].tone}>{STATES[status].label}</Badge>;
}

export function answerOf({ http_status, error }: Pick<Delivery, "http_status" | "error">): string {
  return http_status ? `HTTP ${http_status}` : (error ?? "–");
}

interface DeliveryProps {
  webhookId: number;
  delivery: Delivery;
  onClose: () => void;
}

export function DeliveryDialog({ webhookId, delivery, onClose }: DeliveryProps): ReactNode {
  const query = useApi(
    "deliveries.get",
    { webhookId, deliveryId: delivery.id },
    { staleTime: 0, refetchInterval: ({ state }) => state.data?.status === "pending" && 10_000 },
  );
  return (
    <Dialog title={eventLabel(delivery.event)} wide onClose={onClose}>
      <Loaded query={query}>
        {(full) => (
          <>
            <Facts
              facts={{
                State: <DeliveryState status={full.status} />,
                "Sent to": <code>{full.target_url}</code>,
                Problem: full.error,
                "Next attempt": full.next_attempt_at && <Time value={full.next_attempt_at} exact />,
              }}
            />
            <Table
              label="Attempts"
              rows={full.attempts}
              empty={{ title: "No attempt was made" }}
              columns={[
                { title: "Attempt", cell: ({ attempt }) => `${attempt} of ${full.max_attempts}` },
                { title: "When", cell: ({ at }) => <Time value={at} exact /> },
                { title: "Answer", cell: answerOf },
                { title: "Took", right: true, cell: ({ duration_ms }) => `${number(duration_ms)} ms` },
              ]}
            />
            <h3>Payload</h3>
            <Code label="Payload">{JSON.stringify(JSON.parse(full.request_body), null, 2)}</Code>
            {full.response_excerpt && (
              <>
                <h3>Start of the last answer</h3>
                <Code label="Answer">{full.response_excerpt}</Code>
              </>
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
