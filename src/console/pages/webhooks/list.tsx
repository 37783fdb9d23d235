import { Plus, Webhook } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { useAction } from "../../api/index.ts";
import { useSession } from "../../api/session.ts";
import { FormButton } from "../../ui/dialog.tsx";
import { Time } from "../../ui/display.tsx";
import type { Entered } from "../../ui/form.tsx";
import { counted } from "../../ui/format.ts";
import { Page } from "../../ui/page.tsx";
import { PlanNotice, usePlanHas } from "../../ui/plan.tsx";
import { ListTable } from "../../ui/table.tsx";
import { Health, Hears, SecretDialog, termsOf, WebhookFields } from "./parts.tsx";

export default function Webhooks(): ReactNode {
  const { team, can } = useSession();
  const create = useAction("webhooks.create");
  const allowed = usePlanHas("webhooks");
  const [secret, setSecret] = useState<string>();
  async function add(form: Entered): Promise<void> {
    setSecret((await create.mutateAsync({ body: { ...termsOf(form), team_id: team?.id } })).secret);
  }
  return (
    <Page
      title="Webhooks"
      description="Tell your own systems when something happens, with a signed HTTPS call."
      actions={
        can("webhooks:write") && (
          <FormButton
            button={{ variant: "primary", icon: Plus, children: "New webhook", disabled: !allowed }}
            title="New webhook"
            wide
            submit="Create webhook"
            onSubmit={add}
          >
            <WebhookFields />
          </FormButton>
        )
      }
    >
      {!allowed && <PlanNotice>This plan does not include webhooks.</PlanNotice>}
      <ListTable
        id="webhooks.list"
        input={{ query: { team_id: team?.id } }}
        label="Webhooks"
        empty={{ icon: Webhook, title: "No webhooks yet", children: "Add one to hear of findings as they are made." }}
        columns={[
          {
            title: "Webhook",
            cell: ({ id, url, description }) => (
              <>
                <Link href={`/webhooks/${id}`} className="title-link">
                  {description ?? url}
                </Link>
                {description && <div className="muted small">{url}</div>}
              </>
            ),
          },
          { title: "State", cell: (webhook) => <Health webhook={webhook} /> },
          { title: "Hears", cell: (webhook) => <Hears webhook={webhook} /> },
          { title: "Events", cell: ({ events }) => counted(events.length, "event") },
          { title: "Last delivery", cell: ({ last_delivery_at }) => <Time value={last_delivery_at} /> },
        ]}
      />
      {secret && <SecretDialog secret={secret} onClose={() => setSecret(undefined)} />}
    </Page>
  );
}
