import type { ReactNode } from "react";
import { Redirect } from "wouter";
import { type Output, useApi } from "../../../api/index.ts";
import { useSession } from "../../../api/session.ts";
import { useAddress, usePathId } from "../../../ui/address.ts";
import { Button } from "../../../ui/button.tsx";
import { Notice } from "../../../ui/notice.tsx";
import { Loaded } from "../../../ui/states.tsx";
import type { Pentest } from "../../pentest/context.ts";
import { looksPrivate, usePrivateTargets } from "../hosts.ts";
import { listed } from "../wording.ts";
import { PlanStep } from "./plan.tsx";
import { ProofStep } from "./proof.tsx";
import { RulesStep } from "./rules.tsx";
import { Steps } from "./steps.tsx";

function CurrentStep({ pentest, plan }: { pentest: Pentest; plan: Output<"plan.get"> }): ReactNode {
  const writable = useSession().can("pentests:write", pentest.team_id);
  const privateAllowed = usePrivateTargets(pentest.team_id);
  const [{ step }, setAddress] = useAddress();
  const frame = { title: `Set up ${pentest.name}`, back: { href: `/pentests/${pentest.id}`, label: "The pentest" } };
  const inForce = plan.roe?.status === "active";
  const showRules = (): void => setAddress({ step: "rules" });
  const resume = (): void => setAddress({ step: undefined });

  const tested = plan.hosts.filter(({ host, assets }) => assets.length > 0 || !plan.login_hosts.includes(host));
  const local = tested.filter(({ host, control }) => control === "private" || looksPrivate(host));
  const unproved = tested.filter((one) => one.control !== "proved" && !local.includes(one));
  const localNames = listed(local.map(({ host }) => host));

  if (!writable || (inForce && step !== "rules" && !unproved.some(({ control }) => control === "lapsed"))) {
    return (
      <Steps {...frame} current={inForce ? "Launch" : "Rules"}>
        <PlanStep pentest={pentest} plan={plan} onChangeRules={writable ? showRules : undefined} />
      </Steps>
    );
  }
  if (unproved.length > 0 && step !== "rules") {
    return (
      <Steps {...frame} current="Proof">
        <ProofStep pentest={pentest} hosts={unproved} onSkip={showRules} />
      </Steps>
    );
  }
  return (
    <Steps {...frame} current="Rules" owed={unproved.length > 0 ? "Proof" : undefined}>
      {local.length > 0 && !privateAllowed ? (
        <Notice tone="warn" title={`${localNames} is private`}>
          Only owners who are allowed private targets can test it. Ask an operator to allow them for{" "}
          {pentest.team_id ? "this team" : "your account"}; until then these rules cannot be activated.
        </Notice>
      ) : inForce ? null : unproved.length > 0 ? (
        <Notice
          action={
            <Button compact onClick={resume}>
              Back to the proof
            </Button>
          }
        >
          Control of {listed(unproved.map(({ host }) => host))} is checked when you activate the rules.
        </Notice>
      ) : (
        <Notice tone="good">
          {local.length > 0
            ? `No proof of control is needed for ${localNames}: it is private, and you may test private targets.`
            : `Control of ${listed(tested.map(({ host }) => host))} is proved.`}
        </Notice>
      )}
      <RulesStep pentest={pentest} onDone={resume} cancellable={inForce} />
    </Steps>
  );
}

export default function Setup(): ReactNode {
  const pentestId = usePathId("pentestId");
  const pentest = useApi("pentests.get", { pentestId });
  const plan = useApi("plan.get", { pentestId }, { staleTime: 0 });
  return (
    <Loaded query={pentest}>
      {(found) =>
        found.status === "configured" ? (
          <Loaded query={plan}>{(drawn) => <CurrentStep pentest={found} plan={drawn} />}</Loaded>
        ) : (
          <Redirect replace href={`/pentests/${pentestId}`} />
        )
      }
    </Loaded>
  );
}
