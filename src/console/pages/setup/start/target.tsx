import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { useAction, useApi } from "../../../api/index.ts";
import { useSession } from "../../../api/session.ts";
import { ButtonLink } from "../../../ui/button.tsx";
import { Time } from "../../../ui/display.tsx";
import { Choices, Input } from "../../../ui/fields.tsx";
import { type Entered, Form } from "../../../ui/form.tsx";
import { counted } from "../../../ui/format.ts";
import { Notice } from "../../../ui/notice.tsx";
import { Card } from "../../../ui/page.tsx";
import { Loaded } from "../../../ui/states.tsx";
import { hostIn, tidyAddress } from "../hosts.ts";
import { MODES, TYPES } from "../wording.ts";
import { PracticeOffer } from "./practice.tsx";
import { Steps } from "./steps.tsx";

function TargetForm({ remaining }: { remaining: number | null }): ReactNode {
  const { team } = useSession();
  const create = useAction("pentests.create");
  const [, navigate] = useLocation();
  async function save(form: Entered): Promise<void> {
    const address = tidyAddress(form.text("assets"));
    const { id } = await create.mutateAsync({
      body: {
        name: form.optional("name") ?? hostIn(address),
        type: form.choice<"web" | "api">("type"),
        mode: form.choice<"automatic" | "guided">("mode"),
        assets: [{ asset_value: address }],
        team_id: team?.id,
      },
    });
    navigate(`/pentests/${id}/setup`);
  }
  return (
    <Card title="What do you want to test?" description="The test does not start until the last step.">
      <Form
        submit="Continue"
        onSubmit={save}
        secondary={
          remaining !== null && <span className="muted small">{counted(remaining, "pentest")} left this month</span>
        }
      >
        <Input
          name="assets"
          label="Address"
          required
          placeholder="shop.example.com"
          inputMode="url"
          autoCapitalize="none"
          spellCheck={false}
          hint="A site or API that you own or may test. You can add more addresses later."
        />
        <Input name="name" label="Name (optional)" hint="Reports carry it. Left empty, it is the site’s host name." />
        <Choices name="type" label="Kind of target" type="radio" options={TYPES} chosen={["web"]} />
        <Choices name="mode" label="How it runs" type="radio" options={MODES} chosen={["automatic"]} />
      </Form>
    </Card>
  );
}

export default function NewPentest(): ReactNode {
  const { team, service, can } = useSession();
  const limits = useApi("pentests.limits", { query: { team_id: team?.id } }, { enabled: can("pentests:write") });
  return (
    <Steps title="New pentest" back={{ href: "/pentests", label: "Pentests" }} current="Target">
      {can("pentests:write") ? (
        <Loaded query={limits}>
          {({ remaining, max_pentests_per_month: most, resets_at }) =>
            remaining === 0 ? (
              <Notice
                tone="warn"
                action={
                  <ButtonLink compact href="/billing">
                    See plans
                  </ButtonLink>
                }
              >
                {most ? (
                  <>
                    This month’s pentests are used up. You get more on <Time exact value={resets_at} />.
                  </>
                ) : (
                  `${team?.name ?? "Your account"} needs a plan that includes pentests.`
                )}
              </Notice>
            ) : (
              <>
                {service.practice_site && <PracticeOffer site={service.practice_site} />}
                <TargetForm remaining={remaining} />
              </>
            )
          }
        </Loaded>
      ) : (
        <Notice tone="warn">Your role in {team?.name} cannot create pentests. Ask an owner of the team.</Notice>
      )}
    </Steps>
  );
}
