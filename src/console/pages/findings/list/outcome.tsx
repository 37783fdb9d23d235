import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { Button } from "../../../ui/button.tsx";
import { Notice } from "../../../ui/notice.tsx";
import { addressOf } from "../finding.tsx";
import type { Outcome } from "./triage.ts";

export function Refused({ outcome, onDismiss }: { outcome: Outcome; onDismiss: () => void }): ReactNode {
  return (
    <Notice
      tone="bad"
      title={outcome.summary}
      action={<Button variant="quiet" icon={X} label="Dismiss" onClick={onDismiss} />}
    >
      <ul className="findings-faults">
        {outcome.refusals.map(({ row, why }) => (
          <li key={row.id}>
            <Link href={addressOf(row)}>{row.vulnerability}</Link>: {why}
          </li>
        ))}
      </ul>
    </Notice>
  );
}
