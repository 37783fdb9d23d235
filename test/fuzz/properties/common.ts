import assert from "node:assert/strict";
import { ApiError } from "../../../src/core/errors.ts";

/** Postgres takes neither NUL nor half of a surrogate pair in a JSON value. */
export function assertStorable(value: unknown): void {
  JSON.stringify(value, (key, item) => {
    for (const text of [key, item]) {
      assert(typeof text !== "string" || !/[\0\p{Cs}]/u.test(text), `"${key.slice(0, 40)}" cannot be stored`);
    }
    return item;
  });
}

export function assertAtMost(value: unknown, characters: number): void {
  const { length } = JSON.stringify(value);
  assert(length <= characters, `The output has ${length} characters`);
}

/** Lets through only a short refusal that blames the input. Nothing was read then. */
export function refusal(error: unknown): 0 {
  if (!(error instanceof ApiError) || error.status >= 500) throw error;
  assertAtMost([error.message, error.details], 20_000);
  return 0;
}
