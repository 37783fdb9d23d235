import { Bot, Copy, Eye, Pencil, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "../../api/index.ts";
import { useSession } from "../../api/session.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog, FormButton } from "../../ui/dialog.tsx";
import { Facts } from "../../ui/display.tsx";
import { Input } from "../../ui/fields.tsx";
import { counted, words } from "../../ui/format.ts";
import { Page, Section } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { AgentFields, JOBS, termsOf } from "./fields.tsx";
import { type Agent, useAgents } from "./use-agents.ts";

function modelOf({ model, phase_id }: Agent): string {
  if (model.provider !== "builtin") return model.alias;
  return phase_id ? "Built-in plan" : "No language model";
}

function View({ agent }: { agent: Agent }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button variant="quiet" icon={Eye} label={`View ${agent.name}`} onClick={() => setOpen(true)} />
      {open && (
        <Dialog wide title={agent.name} onClose={() => setOpen(false)}>
          <Facts
            facts={{
              "Works in": JOBS[agent.phase_id ?? 0],
              Model: modelOf(agent),
              Tools: agent.tools.map(words).join(", ") || "None",
              Instructions: <span className="text">{agent.instructions}</span>,
            }}
          />
        </Dialog>
      )}
    </>
  );
}

function Actions({ agent }: { agent: Agent }): ReactNode {
  const { team, can } = useSession();
  const update = useAction("agents.update");
  const clone = useAction("agents.clone");
  const remove = useAction("agents.delete");
  const { id: agentId, name } = agent;
  const editable = can("agents:write") && !agent.is_default;
  return (
    <div className="row end">
      {editable ? (
        <FormButton
          button={{ variant: "quiet", icon: Pencil, label: `Edit ${name}` }}
          title={`Edit ${name}`}
          wide
          submit="Save"
          onSubmit={(form) => update.mutateAsync({ agentId, body: termsOf(form) })}
        >
          <AgentFields agent={agent} />
        </FormButton>
      ) : (
        <View agent={agent} />
      )}
      {can("agents:write") && (
        <FormButton
          button={{ variant: "quiet", icon: Copy, label: `Clone ${name}` }}
          title={`Clone ${name}`}
          submit="Clone"
          onSubmit={(form) => clone.mutateAsync({ agentId, body: { name: form.text("name"), team_id: team?.id } })}
        >
          <Input
            name="name"
            label="Name of the copy"
            required
            maxLength={100}
            defaultValue={`${name.slice(0, 93)} (copy)`}
          />
        </FormButton>
      )}
      {editable && (
        <FormButton
          button={{ variant: "quiet", icon: Trash2, label: `Delete ${name}` }}
          title={`Delete ${name}?`}
          submit="Delete"
          danger
          onSubmit={() => remove.mutateAsync({ agentId })}
        >
          <p>It is taken off its pentests. Its past work is kept.</p>
        </FormButton>
      )}
    </div>
  );
}

const COLUMNS: Column<Agent>[] = [
  { title: "Name", cell: ({ name }) => <strong>{name}</strong> },
  { title: "Works in", cell: ({ phase_id }) => JOBS[phase_id ?? 0] },
  { title: "Model", cell: modelOf },
  {
    title: "Tools",
    cell: ({ tools }) => <span title={tools.map(words).join(", ")}>{counted(tools.length, "tool")}</span>,
  },
  { title: "", cell: (agent) => <Actions agent={agent} /> },
];

export default function Agents(): ReactNode {
  const { team, can } = useSession();
  const create = useAction("agents.create");
  const own = team ? `Agents of ${team.name}` : "Your agents";
  return (
    <Page
      title="Agents"
      description="An agent is instructions, a model and tools. It answers in chats, or works in one phase of a pentest."
      actions={
        can("agents:write") && (
          <FormButton
            button={{ variant: "primary", icon: Plus, children: "New agent" }}
            title="New agent"
            wide
            submit="Create agent"
            onSubmit={(form) => create.mutateAsync({ body: { ...termsOf(form), team_id: team?.id } })}
          >
            <AgentFields />
          </FormButton>
        )
      }
    >
      <Loaded query={useAgents()}>
        {(agents) => (
          <>
            <Section title={own}>
              <Table
                label={own}
                columns={COLUMNS}
                rows={agents.filter(({ is_default }) => !is_default)}
                empty={{ icon: Bot, title: "No agents yet", children: "Clone a default agent, or write a new one." }}
              />
            </Section>
            <Section title="Default agents" description="Everyone can use these. Clone one to change it.">
              <Table
                label="Default agents"
                columns={COLUMNS}
                rows={agents.filter(({ is_default }) => is_default)}
                empty={{ title: "No default agents" }}
              />
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}
