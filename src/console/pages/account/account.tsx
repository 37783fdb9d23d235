import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { useAction } from "../../api/index.ts";
import { login } from "../../api/login.ts";
import { useSession } from "../../api/session.ts";
import { FormButton } from "../../ui/dialog.tsx";
import type { Entered } from "../../ui/form.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Setting } from "../../ui/setting.tsx";
import { toast } from "../../ui/toast.tsx";
import { CurrentPassword, NewPassword } from "../sign-in/fields.tsx";
import { InvitationsCard } from "../team/received.tsx";
import { Logins } from "./logins.tsx";
import { Profile } from "./profile.tsx";
import { TwoFactor } from "./two-factor.tsx";

function Password(): ReactNode {
  const change = useAction("auth.changePassword", ["auth.listSessions"]);
  async function submit(form: Entered): Promise<void> {
    const body = { current_password: form.exact("current_password"), new_password: form.exact("new_password") };
    await change.mutateAsync({ body });
    toast("Your password is changed.");
  }
  return (
    <Setting name="Password" value="Changing it signs you out everywhere else.">
      <FormButton
        button={{ children: "Change", label: "Change password" }}
        title="Change your password"
        submit="Save"
        onSubmit={submit}
      >
        <CurrentPassword name="current_password" label="Current password" />
        <NewPassword name="new_password" label="New password" />
      </FormButton>
    </Setting>
  );
}

function Deletion(): ReactNode {
  const [, navigate] = useLocation();
  const erase = useAction("erasure.account", []);
  async function submit(form: Entered): Promise<void> {
    await erase.mutateAsync({ body: { password: form.exact("password") } });
    login.set(undefined);
    navigate("/sign-in", { replace: true });
    toast("Your account is deleted.");
  }
  return (
    <Card title="Delete your account">
      <Setting name="This cannot be undone" value="Your pentests, findings and reports go with it.">
        <FormButton
          button={{ variant: "danger", children: "Delete account" }}
          title="Delete your account?"
          submit="Delete for good"
          danger
          onSubmit={submit}
        >
          <p>
            All that you own is deleted, and so is each team in which you are the only member. First stop any live run,
            and transfer any team that you own and share with others.
          </p>
          <CurrentPassword name="password" label="Password" />
        </FormButton>
      </Setting>
    </Card>
  );
}

export default function Account(): ReactNode {
  const { user } = useSession();
  return (
    <Page title="Your account" description={`Signed in as ${user.email}.`}>
      <InvitationsCard />
      <div className="grid">
        <Profile />
        <Card title="Security">
          <Password />
          <TwoFactor />
        </Card>
      </div>
      <Logins />
      <Deletion />
    </Page>
  );
}
