import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { Page } from "../../../ui/page.tsx";
import "../setup.css";

const STEPS = ["Target", "Proof", "Rules", "Launch"] as const;
type Step = (typeof STEPS)[number];

interface StepsProps {
  title: string;
  back: { href: string; label: string };
  current: Step;
  /** An earlier step that was put off. */
  owed?: Step;
  children: ReactNode;
}

/** The page around each step of a first run. */
export function Steps({ title, back, current, owed, children }: StepsProps): ReactNode {
  const done = (step: Step): boolean => step !== owed && STEPS.indexOf(step) < STEPS.indexOf(current);
  return (
    <div className="setup-column">
      <Page title={title} back={back}>
        <ol className="setup-steps" aria-label="Steps">
          {STEPS.map((step, index) => (
            <li key={step} data-done={done(step)} aria-current={step === current ? "step" : undefined}>
              {done(step) ? <Check /> : `${index + 1}. `}
              {step}
            </li>
          ))}
        </ol>
        {children}
      </Page>
    </div>
  );
}
