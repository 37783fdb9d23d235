import type { ReactNode } from "react";
import { useAction } from "../../../api/index.ts";
import { useSession } from "../../../api/session.ts";
import { Checkbox, Choices, Input, TextArea } from "../../../ui/fields.tsx";
import { type Entered, Form } from "../../../ui/form.tsx";
import { Notice } from "../../../ui/notice.tsx";
import { Card } from "../../../ui/page.tsx";
import { toast } from "../../../ui/toast.tsx";
import { type Pentest, usePentest } from "../../pentest/context.ts";
import { MODES, TYPES } from "../wording.ts";
import { Agents } from "./agents.tsx";
import { Repeat, Retire } from "./lifecycle.tsx";

function Details(): ReactNode {
  const pentest = usePentest();
  const update = useAction("pentests.update");
  const unstarted = pentest.status === "configured";
  async function save(form: Entered): Promise<void> {
    const kind = unstarted && {
      type: form.choice<Pentest["type"]>("type"),
      mode: form.choice<Pentest["mode"]>("mode"),
      ephemeral: form.checked("ephemeral"),
    };
    const body = { name: form.text("name"), description: form.optional("description") ?? null, ...kind };
    await update.mutateAsync({ pentestId: pentest.id, body });
    toast("Saved.");
  }
  return (
    <Card title="Details">
      <Form submit="Save" onSubmit={save}>
        <Input name="name" label="Name" required defaultValue={pentest.name} />
        <TextArea name="description" label="Description" rows={2} defaultValue={pentest.description ?? ""} />
        {unstarted && (
          <>
            <Choices name="type" label="Kind of target" type="radio" options={TYPES} chosen={[pentest.type]} />
            <Choices name="mode" label="How it runs" type="radio" options={MODES} chosen={[pentest.mode]} />
            <Checkbox
              name="ephemeral"
              label="The target is short-lived"
              hint="Such as a preview deployment."
              defaultChecked={pentest.ephemeral}
            />
          </>
        )}
      </Form>
    </Card>
  );
}

export default function Settings(): ReactNode {
  const writable = useSession().can("pentests:write", usePentest().team_id);
  return (
    <div className="stack">
      {writable ? <Details /> : <Notice>Your role can read these settings, but not change them.</Notice>}
      <Agents writable={writable} />
      {writable && <Repeat />}
      {writable && <Retire />}
    </div>
  );
}
