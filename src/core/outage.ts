import { DrizzleQueryError } from "drizzle-orm";
import { postgresFault } from "../db/database.ts";
import { ApiError } from "./errors.ts";
import { ServiceDown } from "./ports.ts";

/** Postgres error classes that mean "not now": connection, resources, shutdown. */
const UNAVAILABLE = /^(08|53|57)/;

/** The service whose outage caused an error, if that is what it was. */
export function outageBehind(error: unknown): string | null {
  if (error instanceof ServiceDown) return error.service;
  const fault = postgresFault(error);
  if (fault) return UNAVAILABLE.test(fault.code) ? "database" : null;
  return error instanceof DrizzleQueryError ? "database" : null;
}

/** What a caller is told of an outage. */
export function unavailable(service: string, details: object = {}): ApiError {
  const message = `A service that this request needs (${service}) is not answering. Try again shortly.`;
  return new ApiError("service_unavailable", message, { ...details, service }, { "Retry-After": "5" });
}
