import { isRecord } from "../input.ts";

const among = (value: string, list: unknown) => [list].flat().includes(value);

const OPERATORS = new Map<string, (value: string, operand: unknown) => boolean>([
  ["$eq", (value, operand) => value === operand],
  ["$ne", (value, operand) => value !== operand],
  ["$gt", (value, operand) => typeof operand === "string" && value > operand],
  ["$gte", (value, operand) => typeof operand === "string" && value >= operand],
  ["$lt", (value, operand) => typeof operand === "string" && value < operand],
  ["$lte", (value, operand) => typeof operand === "string" && value <= operand],
  ["$in", among],
  ["$nin", (value, operand) => !among(value, operand)],
  ["$exists", (_, operand) => Boolean(operand)],
  ["$regex", (value, operand) => new RegExp(String(operand)).test(value)],
  ["$not", (value, operand) => !satisfies(value, operand)],
]);

/** Whether a field meets a condition in MongoDB's query language. Throws on an unknown operator, as MongoDB does. */
export function satisfies(value: string, condition: unknown): boolean {
  if (!isRecord(condition) || !Object.keys(condition)[0]?.startsWith("$")) return value === condition;
  return Object.entries(condition).every(([name, operand]) => {
    const operator = OPERATORS.get(name);
    if (!operator) throw new Error(`unknown operator: ${name}`);
    return operator(value, operand);
  });
}
