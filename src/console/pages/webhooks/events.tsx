import { type ReactNode, useContext, useState } from "react";
import type { Body } from "../../api/index.ts";
import { Button } from "../../ui/button.tsx";
import { Checkbox } from "../../ui/fields.tsx";
import { type Entered, FaultsContext } from "../../ui/form.tsx";
import { words } from "../../ui/format.ts";

type EventName = Body<"webhooks.create">["events"][number];

const NAMES: Record<EventName, string> = {
  "vulnerability.created": "Finding created",
  "vulnerability.validated": "Finding confirmed",
  "vulnerability.validation_failed": "Finding refuted",
  "vulnerability.status_changed": "Finding’s status changed",
  "vulnerability.assigned": "Finding assigned",
  "vulnerability.resolved": "Finding resolved",
  "vulnerability.reopened": "Finding reopened",
  "vulnerability.retested": "Finding retested",
  "vulnerability.regression_detected": "Fixed finding came back",
  "vulnerability.commented": "Comment added",
  "vulnerability.sla_breached": "Fix overdue",
  "vulnerability.retest_sla_breached": "Retest overdue",
  "pentest.started": "Pentest started",
  "pentest.phase_completed": "Phase completed",
  "pentest.completed": "Pentest completed",
  "pentest.failed": "Pentest failed",
  "pentest.cancelled": "Pentest cancelled",
  "pentest.killed": "Pentest killed",
  "pentest.report_sent": "Report mailed",
  "control.scope_violation": "Out-of-scope request blocked",
  "control.kill_requested": "Kill requested",
  "control.kill_confirmed": "Kill confirmed",
  "control.approval_requested": "Approval requested",
  "control.approval_decided": "Approval decided",
  "control.roe_activated": "Rules activated",
  "control.roe_validation_failed": "Rules check failed",
  "control.window_warning": "Testing window closing",
};
const GROUPS = { vulnerability: "Findings", pentest: "Pentests", control: "Safety controls" };

export function eventLabel(event: string): string {
  return NAMES[event as EventName] ?? words(event);
}

export function eventsOf(form: Entered): EventName[] {
  const events = form.all<EventName>("events");
  if (events.length === 0) throw new Error("Tick at least one event.");
  return events;
}

function Group({ prefix, title, chosen }: { prefix: string; title: string; chosen: readonly string[] }): ReactNode {
  const events = Object.keys(NAMES).filter((event) => event.startsWith(`${prefix}.`));
  const [ticked, setTicked] = useState(events.filter((event) => chosen.includes(event)));
  const all = ticked.length === events.length;
  const toggle = (event: string): void =>
    setTicked(ticked.includes(event) ? ticked.filter((other) => other !== event) : [...ticked, event]);
  return (
    <fieldset className="field" aria-label={title}>
      <div className="row spread">
        <strong>{title}</strong>
        <Button compact variant="quiet" onClick={() => setTicked(all ? [] : events)}>
          {all ? "Untick all" : "Tick all"}
        </Button>
      </div>
      <div className="choices">
        {events.map((event) => (
          <Checkbox
            key={event}
            name="events"
            value={event}
            label={eventLabel(event)}
            title={event}
            checked={ticked.includes(event)}
            onChange={() => toggle(event)}
          />
        ))}
      </div>
    </fieldset>
  );
}

export function EventChoices({ chosen }: { chosen: readonly string[] }): ReactNode {
  const fault = useContext(FaultsContext).events;
  return (
    <>
      {Object.entries(GROUPS).map(([prefix, title]) => (
        <Group key={prefix} {...{ prefix, title, chosen }} />
      ))}
      {fault && <span className="fault">{fault}</span>}
    </>
  );
}
