import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Tone } from "../display.tsx";
import { number } from "../format.ts";
import "./charts.css";

interface Bar {
  label: string;
  value: number;
  tone: Tone;
  href: string;
}

/** Each bar is a link, and carries its own name and value. */
export function Bars({ label, bars }: { label: string; bars: Bar[] }): ReactNode {
  const most = Math.max(1, ...bars.map(({ value }) => value));
  return (
    <figure aria-label={label}>
      {bars.map((bar) => (
        <Link key={bar.label} href={bar.href} className="chart-bar" data-tone={bar.tone}>
          <span>{bar.label}</span>
          <svg width="100%" height="10" aria-hidden="true">
            <rect className="chart-track" width="100%" height="10" rx="5" />
            <rect
              className="chart-fill"
              width={`${bar.value && Math.max(3, (bar.value / most) * 100)}%`}
              height="10"
              rx="5"
            />
          </svg>
          <strong>{number(bar.value)}</strong>
        </Link>
      ))}
    </figure>
  );
}
