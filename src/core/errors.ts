import { ERROR_STATUS, type ErrorCode } from "./error-codes.ts";

/** A refusal whose message and details are meant for the caller. */
export class ApiError extends Error {
  readonly status: (typeof ERROR_STATUS)[ErrorCode];

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: Record<string, unknown> = {},
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
    this.status = ERROR_STATUS[code];
  }
}

/** Also the answer for what belongs to someone else. */
export function notFound(what: string): ApiError {
  return new ApiError("not_found", `${what} was not found.`);
}

export function found<Row>(row: Row | null | undefined, what: string): Row {
  if (row === null || row === undefined) throw notFound(what);
  return row;
}

/** `fields` maps each field to what is wrong with it. */
export function invalid(fields: Record<string, string>): ApiError {
  const faults = Object.entries(fields).map(([field, fault]) => `${field}: ${fault}`);
  return new ApiError("validation_failed", `The request is not valid. ${faults.slice(0, 3).join("; ")}`, { fields });
}
