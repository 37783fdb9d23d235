import type { ReportedFinding } from "../../payload.ts";
import type { Block, Cell, Fact, Heading } from "./model.ts";

const NUMBER = new Intl.NumberFormat("en-GB");
const DATE = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });

export function number(value: number): string {
  return NUMBER.format(value);
}

/** `in_progress` becomes `In progress`. */
export function label(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1).replaceAll("_", " ");
}

export function toDate(stamp: string): Date {
  return new Date(`${stamp.replace(" ", "T")}Z`);
}

export function day(stamp: string): string {
  return DATE.format(toDate(stamp));
}

export function time(stamp: string | null): string | null {
  return stamp && `${stamp} UTC`;
}

export function reference(finding: Pick<ReportedFinding, "id">): string {
  return `F-${finding.id}`;
}

export function code(text: string | null): Cell | null {
  return text ? { code: text } : null;
}

export function heading(level: Heading["level"], text: string): Heading {
  return { kind: "heading", level, text };
}

export function paragraph(text: string): Block {
  return { kind: "paragraph", text };
}

/** Leaves out the facts that have no value. */
export function known(rows: [string, Cell | null][]): Fact[] {
  return rows.flatMap(([name, value]): Fact[] => (value ? [[name, value]] : []));
}

export function facts(rows: [string, Cell | null][]): Block {
  return { kind: "facts", facts: known(rows) };
}
