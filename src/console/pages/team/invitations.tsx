import { Mail, Send, Trash2, UserPlus } from "lucide-react";
import type { ReactNode } from "react";
import { type Body, useAction } from "../../api/index.ts";
import { Button } from "../../ui/button.tsx";
import { FormButton } from "../../ui/dialog.tsx";
import { Time } from "../../ui/display.tsx";
import { Input, Select } from "../../ui/fields.tsx";
import { words } from "../../ui/format.ts";
import { Section } from "../../ui/page.tsx";
import { ListTable } from "../../ui/table.tsx";
import { toast } from "../../ui/toast.tsx";
import { grantable, isSuspended, manages, type TeamProps } from "./grants.ts";

export function Invitations({ team, roles }: TeamProps): ReactNode {
  const teamId = team.id;
  const create = useAction("invitations.create");
  const revoke = useAction("invitations.revoke");
  const options = grantable({ team, roles });
  const managed = roles.filter((role) => manages(team, role));
  async function invite(body: Body<"invitations.create">): Promise<void> {
    await create.mutateAsync({ teamId, body });
    toast(`An invitation is on its way to ${body.email}.`);
  }
  return (
    <Section
      title="Invitations"
      description="Each lasts seven days, and works only for the address that it was sent to."
      actions={
        options.length > 0 && (
          <FormButton
            button={{ variant: "primary", icon: UserPlus, children: "Invite", disabled: isSuspended(team) }}
            title={`Invite someone to ${team.name}`}
            submit="Send invitation"
            onSubmit={(form) => invite({ email: form.text("email"), role_id: form.number("role_id") })}
          >
            <Input name="email" label="Email" type="email" required hint="They do not need an account yet." />
            <Select
              name="role_id"
              label="Role"
              options={options}
              defaultValue={managed.find(({ name }) => name === "member")?.id}
            />
          </FormButton>
        )
      }
    >
      <ListTable
        id="invitations.list"
        input={{ teamId }}
        label="Invitations"
        empty={{
          icon: Mail,
          title: "No open invitations",
          children: options.length > 0 && "Invite a colleague by email.",
        }}
        columns={[
          { title: "Email", cell: ({ email }) => <strong>{email}</strong> },
          { title: "Role", cell: ({ role }) => words(role) },
          { title: "Invited by", cell: ({ invited_by }) => invited_by.username },
          { title: "Expires", cell: ({ expires_at }) => <Time value={expires_at} /> },
          {
            title: "",
            cell: ({ id, email, role_id }) =>
              managed.some((role) => role.id === role_id) && (
                <div className="row end">
                  <Button
                    variant="quiet"
                    icon={Send}
                    label={`Invite ${email} again`}
                    disabled={isSuspended(team)}
                    onClick={() => invite({ email, role_id })}
                  />
                  <Button
                    variant="quiet"
                    icon={Trash2}
                    label={`Withdraw the invitation to ${email}`}
                    onClick={() => revoke.mutateAsync({ teamId, invitationId: id })}
                  />
                </div>
              ),
          },
        ]}
      />
    </Section>
  );
}
