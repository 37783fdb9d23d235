import { type ReactNode, useState } from "react";
import type { Output } from "../../api/index.ts";
import { useOwnedApi } from "../../api/owned.ts";
import { Time } from "../../ui/display.tsx";
import { dollars, number } from "../../ui/format.ts";
import { Section } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { type Column, ListTable, Pager, Table } from "../../ui/table.tsx";

type Spend = { input_tokens: number; output_tokens: number; cost_usd: number; on_demand_cost_usd: number };

const SPEND: Column<Spend>[] = [
  { title: "Tokens", right: true, cell: (row) => number(row.input_tokens + row.output_tokens) },
  { title: "Cost", right: true, cell: (row) => dollars(row.cost_usd) },
  { title: "Of it on demand", right: true, cell: (row) => dollars(row.on_demand_cost_usd) },
];

export function Models({ models }: { models: Output<"usage.summary">["by_model"] }): ReactNode {
  return (
    <Section title="This month by model">
      <Table
        label="Usage by model"
        rows={models}
        empty={{ title: "No model was used this month" }}
        columns={[{ title: "Model", cell: (row) => row.model_name }, ...SPEND]}
      />
    </Section>
  );
}

export function Members({ teamId }: { teamId: number }): ReactNode {
  return (
    <Section title="This month by member" description="Members spend their own share first, then what the team shares.">
      <ListTable
        id="usage.teamMembers"
        input={{ teamId }}
        label="Usage by member"
        empty={{ title: "No members" }}
        columns={[
          { title: "Member", cell: (row) => `${row.username ?? "Deleted user"}${row.is_member ? "" : " (left)"}` },
          {
            title: "Share left",
            right: true,
            cell: (row) => (row.share_remaining_usd === null ? "–" : dollars(row.share_remaining_usd)),
          },
          ...SPEND,
        ]}
      />
    </Section>
  );
}

export function History(): ReactNode {
  const [page, setPage] = useState(1);
  const history = useOwnedApi(
    "usage.history",
    "usage.teamHistory",
    { query: { page, per_page: 10 } },
    { keepPrevious: true },
  );
  return (
    <Section title="History">
      <Loaded query={history}>
        {({ items, total, per_page }) => (
          <>
            <Table
              label="Usage history"
              rows={items}
              empty={{ title: "Nothing used yet", children: "Chats and the work of agents are listed here." }}
              columns={[
                { title: "Agent", cell: (row) => row.agent_name },
                { title: "Model", cell: (row) => row.model_name },
                { title: "When", cell: (row) => <Time value={row.date} /> },
                ...SPEND,
              ]}
            />
            <Pager
              pagination={{
                current_page: page,
                count: items.length,
                per_page,
                total,
                total_pages: Math.ceil(total / per_page),
              }}
              onPage={setPage}
            />
          </>
        )}
      </Loaded>
    </Section>
  );
}
