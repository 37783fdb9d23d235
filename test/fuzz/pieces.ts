/** A text in short: each piece is itself, or a unit and how often it repeats. In a unit, `§` is the number of the repeat. */
export type Pieces = (string | [unit: string, times: number])[];

function repeated(unit: string, times: number): string {
  if (!unit.includes("§")) return unit.repeat(times);
  return Array.from({ length: times }, (_, index) => unit.replaceAll("§", String(index))).join("");
}

export function textOf(pieces: Pieces): string {
  return pieces.map((piece) => (typeof piece === "string" ? piece : repeated(...piece))).join("");
}
