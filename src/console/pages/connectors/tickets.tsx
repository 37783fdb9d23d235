import { RefreshCw, Ticket } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { useAction } from "../../api/index.ts";
import { Button } from "../../ui/button.tsx";
import { Outside, Status, Time } from "../../ui/display.tsx";
import { counted } from "../../ui/format.ts";
import { Section } from "../../ui/page.tsx";
import { ListTable } from "../../ui/table.tsx";
import { toast } from "../../ui/toast.tsx";
import type { Connector } from "./providers.tsx";

/** How long the list is watched closely after a sync. */
const WATCH_MS = 20_000;

export function Tickets({ connector, writable }: { connector: Connector; writable: boolean }): ReactNode {
  const integrationId = connector.id;
  const sync = useAction("integrations.sync");
  const [watchUntil, setWatchUntil] = useState(0);
  async function syncNow(): Promise<void> {
    const { queued } = await sync.mutateAsync({ integrationId });
    setWatchUntil(Date.now() + WATCH_MS);
    toast(queued ? `Syncing ${counted(queued, "finding")}.` : "No finding passes this connector’s filter.");
  }
  return (
    <Section
      title="Linked tickets"
      actions={
        writable && (
          <Button icon={RefreshCw} disabled={!connector.active} onClick={syncNow}>
            Sync now
          </Button>
        )
      }
    >
      <ListTable
        id="integrations.links"
        input={{ integrationId }}
        label="Linked tickets"
        poll={(rows) =>
          Date.now() < watchUntil ? 2000 : rows.some((row) => row.state === "pending" && !row.last_error) && 15_000
        }
        empty={{
          icon: Ticket,
          title: "No tickets yet",
          children: "New findings are filed as they come. Sync to file those that already exist.",
        }}
        columns={[
          {
            title: "Finding",
            cell: ({ pentest_id, vulnerability_id, vulnerability_name, last_error }) => (
              <>
                {vulnerability_name === null || pentest_id === null ? (
                  <span className="muted">A finding that you cannot open</span>
                ) : (
                  <Link href={`/pentests/${pentest_id}/vulnerabilities/${vulnerability_id}`} className="title-link">
                    {vulnerability_name}
                  </Link>
                )}
                {last_error && <div className="fault">{last_error}</div>}
              </>
            ),
          },
          {
            title: "Ticket",
            cell: ({ url, external_key }) => (url ? <Outside href={url}>{external_key}</Outside> : "Not filed yet"),
          },
          { title: "State", cell: ({ state }) => <Status value={state} /> },
          { title: "Synced", cell: ({ synced_at }) => <Time value={synced_at} /> },
        ]}
      />
    </Section>
  );
}
