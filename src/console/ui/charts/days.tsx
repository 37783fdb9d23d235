import { type PointerEvent, type ReactNode, useState } from "react";
import type { Tone } from "../display.tsx";
import { number } from "../format.ts";
import "./charts.css";

interface Series {
  label: string;
  tone: Tone;
  /** Tells the series apart without colour. */
  shape: "line" | "solid" | "hollow";
  values: number[];
}

interface DayChartProps {
  label: string;
  dates: string[];
  series: Series[];
  format?: (value: number) => string;
  /** The smallest gap between two lines of the scale. */
  leastStep?: number;
}

const TICKS = [0, 1, 2, 3, 4];
const KEYS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  Home: -Infinity,
  End: Infinity,
};

function dayName(date: string | undefined): string {
  return new Date(date ?? 0).toLocaleDateString("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });
}

function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return ([1, 2, 3, 4, 5, 6, 8].find((factor) => factor * power >= least) ?? 10) * power;
}

/** One unit across is a day, and one unit up is the whole scale. */
function Marks({ series, top }: { series: Series[]; top: number }): ReactNode {
  const bars = series.filter(({ shape }) => shape !== "line");
  const width = 0.76 / bars.length;
  return series.map((one) => {
    const heights = one.values.map((value) => 1 - value / top);
    const offset = 0.16 + bars.indexOf(one) * width;
    const path =
      one.shape === "line"
        ? `M${heights.map((y, day) => `${day + 0.5} ${y}`).join("L")}`
        : heights.map((y, day) => (y < 1 ? `M${day + offset} 1V${y}h${width - 0.1}V1Z` : "")).join("");
    return (
      <g key={one.label} data-tone={one.tone}>
        {one.shape === "line" && <path className="chart-area" d={`${path}V1H0.5Z`} />}
        <path className={`chart-mark ${one.shape}`} d={path} />
      </g>
    );
  });
}

/** The legend gives the values of the day that the pointer or the arrow keys pick, at first the last one. */
export function DayChart({ label, dates, series, format = number, leastStep = 1 }: DayChartProps): ReactNode {
  const [picked, setPicked] = useState<number>();
  const last = dates.length - 1;
  const day = Math.max(0, Math.min(last, picked ?? last));
  const step = roundStep(Math.max(leastStep, ...series.flatMap(({ values }) => values.map((value) => value / 4))));
  const reading = ({ values }: Series): string => format(values[day] ?? 0);
  function point({ currentTarget, clientX }: PointerEvent): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPicked(Math.floor(((clientX - left) / width) * dates.length));
  }
  return (
    <figure className="stack tight">
      <figcaption className="chart-legend row small">
        <strong>{dayName(dates[day])}</strong>
        {series.map((one) => (
          <span key={one.label} data-tone={one.tone}>
            <svg width="12" height="12" aria-hidden="true">
              <path className={`chart-mark ${one.shape}`} d={one.shape === "line" ? "M0 6H12" : "M2 1h8v10H2Z"} />
            </svg>
            {one.label} <strong>{reading(one)}</strong>
          </span>
        ))}
      </figcaption>
      <div className="chart-frame">
        <div
          role="slider"
          tabIndex={0}
          aria-label={label}
          aria-valuemin={0}
          aria-valuemax={last}
          aria-valuenow={day}
          aria-valuetext={`${dayName(dates[day])}: ${series.map((one) => `${one.label} ${reading(one)}`).join(", ")}`}
          onPointerMove={point}
          onPointerDown={point}
          onPointerLeave={({ pointerType }) => pointerType === "mouse" && setPicked(undefined)}
          onBlur={() => setPicked(undefined)}
          onKeyDown={(event) => {
            const move = KEYS[event.key];
            if (!move) return;
            event.preventDefault();
            setPicked(day + move);
          }}
        >
          <svg className="chart-plot" aria-hidden="true">
            {TICKS.map((tick) => (
              <g key={tick}>
                <line className="chart-rule" x2="100%" y1={`${100 - tick * 25}%`} y2={`${100 - tick * 25}%`} />
                <text x="-8" y={`${100 - tick * 25}%`} dy="4" textAnchor="end">
                  {format(tick * step)}
                </text>
              </g>
            ))}
            {[0, 1, 2, 3]
              .map((third) => Math.round((third * last) / 3))
              .map((index) => (
                <text
                  key={index}
                  x={`${((index + 0.5) / dates.length) * 100}%`}
                  y="100%"
                  dy="18"
                  textAnchor={index === last ? "end" : "middle"}
                >
                  {dayName(dates[index])}
                </text>
              ))}
            <svg viewBox={`0 0 ${dates.length} 1`} preserveAspectRatio="none" overflow="visible" aria-hidden="true">
              {picked !== undefined && <rect className="chart-cursor" x={day} width="1" height="1" />}
              <Marks series={series} top={step * 4} />
            </svg>
          </svg>
        </div>
      </div>
    </figure>
  );
}
