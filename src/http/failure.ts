import { ApiError } from "../core/errors.ts";
import { outageBehind, unavailable } from "../core/outage.ts";
import type { Exchange } from "./env.ts";

function toApiError(error: unknown, c: Exchange): ApiError {
  if (error instanceof ApiError) return error;
  c.var.services.log.error("The request failed", { error });
  const service = outageBehind(error);
  const details = { request_id: c.var.requestId };
  if (service) return unavailable(service, details);
  return new ApiError("internal_error", "Something went wrong on our side.", details);
}

/** `repeatCode` is for the streaming backend, whose refusals have the code at the top as well. */
export function answerFailure(thrown: unknown, c: Exchange, repeatCode: boolean): Response {
  const { code, status, message, details, headers } = toApiError(thrown, c);
  const error = { message, code: status, details: { code, ...details } };
  return c.json({ success: false, ...(repeatCode && { code }), error }, status, headers);
}
