import { InvalidArgumentError } from "commander";
import type { ServerOptions } from "../connection.ts";

/** Worst first. */
export const SEVERITIES = ["critical", "high", "medium", "low", "info"] as const;

export const GAP_KINDS = [
  "login_lost",
  "auth_required",
  "script_only_app",
  "operations_unreached",
  "blocked",
  "outage",
  "ceiling",
] as const;

export interface ScanOptions extends ServerOptions {
  authorizationRef?: string;
  config?: string;
  plan?: boolean;
  name?: string;
  team?: number;
  scopeKey?: string;
  ephemeral?: boolean;
  maxRps?: string;
  failOn: (typeof SEVERITIES)[number] | "none";
  allowIncomplete?: string[];
  /** Milliseconds. */
  timeout?: number;
  sarif?: string;
  report?: string[];
  data?: string;
  caFile?: string;
}

const UNIT_MS: Record<string, number> = { "": 1000, s: 1000, m: 60_000, h: 3_600_000 };
const LONGEST_TIMEOUT_MS = 168 * 3_600_000;

export function parseDuration(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([smh]?)$/.exec(text.trim()) ?? [];
  const ms = Number(amount) * (UNIT_MS[unit] ?? 0);
  if (ms > 0 && ms <= LONGEST_TIMEOUT_MS) return ms;
  throw new InvalidArgumentError("Use a time such as 90s, 20m or 2h, of at most 168h.");
}

export function parseGapKinds(text: string, earlier: string[] = []): string[] {
  const kinds = text.split(/[\s,]+/).filter(Boolean);
  if (kinds.length === 0 || kinds.some((kind) => !GAP_KINDS.some((known) => known === kind))) {
    throw new InvalidArgumentError(`Choose from ${GAP_KINDS.join(", ")}.`);
  }
  return [...earlier, ...kinds];
}

export function parseTeam(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Use the team's id, which is a number.");
  return Number(text);
}
