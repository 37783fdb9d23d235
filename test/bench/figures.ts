import { availableParallelism } from "node:os";
import type { TestStack } from "../support/stack.ts";

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1]!;
}

export function printFigures(title: string, stack: TestStack, rows: Record<string, unknown>): void {
  const database = stack.realPostgres ? "PostgreSQL" : "PGlite";
  console.log(`\n${title} (${database}, ${availableParallelism()} cores, Node ${process.versions.node})`);
  console.table(rows);
}
