import { Receipt } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useOwnedApi } from "../../api/owned.ts";
import { Button } from "../../ui/button.tsx";
import { Outside, Status, Time } from "../../ui/display.tsx";
import { dollars } from "../../ui/format.ts";
import { Section } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Table } from "../../ui/table.tsx";

export function Invoices(): ReactNode {
  const [after, setAfter] = useState<string>();
  const query = useOwnedApi("billing.invoices", "billing.invoicesOfTeam", { query: { starting_after: after } });
  return (
    <Section title="Invoices">
      <Loaded query={query}>
        {({ invoices, has_more }) => (
          <>
            <Table
              label="Invoices"
              rows={invoices}
              empty={{ icon: Receipt, title: "No invoices yet" }}
              columns={[
                {
                  title: "Invoice",
                  cell: (row) => <Outside href={row.hosted_invoice_url ?? ""}>{row.number ?? "Draft"}</Outside>,
                },
                { title: "Date", cell: (row) => <Time exact value={row.created_at} /> },
                { title: "Status", cell: (row) => row.status && <Status value={row.status} /> },
                { title: "Total", right: true, cell: (row) => dollars(row.total) },
                { title: "", cell: (row) => row.invoice_pdf && <Outside href={row.invoice_pdf}>PDF</Outside> },
              ]}
            />
            <div className="row end">
              {after && <Button onClick={() => setAfter(undefined)}>Newest</Button>}
              {has_more && <Button onClick={() => setAfter(invoices.at(-1)?.id)}>Older</Button>}
            </div>
          </>
        )}
      </Loaded>
    </Section>
  );
}
