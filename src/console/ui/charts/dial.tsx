import type { ReactNode } from "react";
import type { Tone } from "../display.tsx";
import "./charts.css";

const ARC = "M 14 100 A 86 86 0 0 1 186 100";

/** A score from 0 to 100. */
export function Dial({ label, score, tone }: { label: string; score: number; tone: Tone }): ReactNode {
  return (
    <svg
      className="chart-dial"
      viewBox="0 0 200 112"
      role="img"
      aria-label={`${label}: ${score} of 100`}
      data-tone={tone}
    >
      <path d={ARC} />
      {score > 0 && <path d={ARC} pathLength={100} strokeDasharray={`${score} 200`} />}
      <text className="chart-score" x="100" y="82">
        {score}
      </text>
      <text x="100" y="103">
        out of 100
      </text>
    </svg>
  );
}
