import { OctagonX } from "lucide-react";
import type { ReactNode } from "react";
import type { Body, Output } from "../../api/index.ts";
import { FormButton } from "../../ui/dialog.tsx";
import { Time } from "../../ui/display.tsx";
import { Input } from "../../ui/fields.tsx";
import { counted } from "../../ui/format.ts";
import { Notice } from "../../ui/notice.tsx";
import { Card } from "../../ui/page.tsx";
import { toast } from "../../ui/toast.tsx";

interface KillSwitchProps {
  /** Whose runs it covers, such as "your account". */
  covers: string;
  state: Output<"killSwitch.get">;
  disabled?: boolean;
  set: (input: { body: Body<"killSwitch.setGlobal"> }) => Promise<Output<"killSwitch.set">>;
}

export function KillSwitch({ covers, state, disabled, set }: KillSwitchProps): ReactNode {
  return (
    <Card
      title="Kill switch"
      description={`Stops every live run of ${covers}, and refuses new ones until it is lifted.`}
    >
      {state.active && (
        <Notice tone="bad" title="The kill switch is on">
          Turned on <Time value={state.changed_at} />. {state.reason}
        </Notice>
      )}
      <div className="row">
        {state.active ? (
          <FormButton
            key="lift"
            button={{ children: "Lift the kill switch", disabled }}
            title="Allow runs again?"
            submit="Lift"
            onSubmit={() => set({ body: { active: false } })}
          >
            <p>Runs that were killed stay stopped.</p>
          </FormButton>
        ) : (
          <FormButton
            key="stop"
            button={{ variant: "danger", icon: OctagonX, children: "Stop all runs", disabled }}
            title={`Stop all runs of ${covers}?`}
            submit="Stop them"
            danger
            onSubmit={async (form) => {
              const { stopped_pentest_ids } = await set({ body: { active: true, reason: form.optional("reason") } });
              toast(`The kill switch is on. It stopped ${counted(stopped_pentest_ids.length, "run")}.`);
            }}
          >
            <p>A killed run cannot be resumed.</p>
            <Input name="reason" label="Reason (optional)" />
          </FormButton>
        )}
      </div>
    </Card>
  );
}
