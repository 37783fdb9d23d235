import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { Page } from "../../../ui/page.tsx";
import "../setup.css";

const STEPS = ["Target", "Proof", "Rules", "Launch"] as const;

interface StepsProps {
  title: string;
  back: { href: string; label: string };
  current: (typeof STEPS)[number];
  children: ReactNode;
}

/** The page around each step of a first run. */
export function Steps({ title, back, current, children }: StepsProps): ReactNode {
  const reached = STEPS.indexOf(current);
  return (
    <div className="setup-column">
      <Page title={title} back={back}>
        <ol className="setup-steps" aria-label="Steps">
          {STEPS.map((step, index) => (
            <li key={step} data-done={index < reached} aria-current={step === current ? "step" : undefined}>
              {index < reached ? <Check /> : `${index + 1}. `}
              {step}
            </li>
          ))}
        </ol>
        {children}
      </Page>
    </div>
  );
}
