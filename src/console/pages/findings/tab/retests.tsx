import { RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { useAction, useApi } from "../../../api/index.ts";
import { Button } from "../../../ui/button.tsx";
import { Dialog, FormButton } from "../../../ui/dialog.tsx";
import { Time } from "../../../ui/display.tsx";
import { Choices } from "../../../ui/fields.tsx";
import { words } from "../../../ui/format.ts";
import { Notice } from "../../../ui/notice.tsx";
import { Loaded } from "../../../ui/states.tsx";
import { Table } from "../../../ui/table.tsx";
import { addressOf } from "../finding.tsx";
import { type Retest, Tally, Verdict } from "../retest.tsx";

const KINDS = [
  { value: "retest", label: "Resolved findings", hint: "See whether each fix holds." },
  { value: "validation", label: "Unproved findings", hint: "Prove or disprove those that were imported or added." },
];

export function StartRetest({ pentestId, disabled }: { pentestId: number; disabled: boolean }): ReactNode {
  const retest = useAction("retests.start", ["retests.list"]);
  const validate = useAction("retests.validate", ["retests.list"]);
  return (
    <FormButton
      button={{ icon: RefreshCw, children: "Retest", disabled }}
      title="Retest findings"
      submit="Start"
      onSubmit={(form) => (form.choice("kind") === "retest" ? retest : validate).mutateAsync({ pentestId, body: {} })}
    >
      <Choices name="kind" label="What to test" type="radio" options={KINDS} chosen={["retest"]} />
      <p className="muted">This sends requests to the target, under the active Rules of Engagement.</p>
    </FormButton>
  );
}

function Verdicts({ retest: { id, pentest_id } }: { retest: Retest }): ReactNode {
  return (
    <Loaded query={useApi("retests.get", { pentestId: pentest_id, retestId: id })}>
      {({ items }) => (
        <Table
          label="Verdicts"
          rows={items}
          empty={{ title: "There was nothing to test" }}
          columns={[
            {
              title: "Finding",
              cell: (item) => (
                <Link className="title-link" href={addressOf({ pentest_id, id: item.vulnerability_id })}>
                  {item.vulnerability}
                </Link>
              ),
            },
            { title: "Verdict", cell: ({ verdict }) => <Verdict value={verdict} /> },
            { title: "Why", cell: ({ rationale }) => rationale },
          ]}
        />
      )}
    </Loaded>
  );
}

export function LastRetest({ retest }: { retest: Retest }): ReactNode {
  const [open, setOpen] = useState(false);
  const title = `Last ${retest.kind}`;
  return (
    <>
      <Button variant="quiet" onClick={() => setOpen(true)}>
        {title}
      </Button>
      <Tally retest={retest} />
      {open && (
        <Dialog title={title} wide onClose={() => setOpen(false)}>
          <p className="muted">
            Ended <Time value={retest.finished_at} />.
          </p>
          {retest.status !== "completed" && (
            <Notice tone="warn">It stopped early: {words(retest.stop_reason ?? retest.status).toLowerCase()}.</Notice>
          )}
          <Verdicts retest={retest} />
        </Dialog>
      )}
    </>
  );
}
