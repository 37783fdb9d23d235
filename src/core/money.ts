/** Amounts are stored and added as whole millionths of a dollar, and shown as dollars. */
const MICROS = 1_000_000;

export function dollars(micros: number): number;
export function dollars(micros: number | null): number | null;
export function dollars(micros: number | null): number | null {
  return micros === null ? null : micros / MICROS;
}

export function toMicros(usd: number): number {
  return Math.round(usd * MICROS);
}
