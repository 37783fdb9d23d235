import { readFileSync } from "node:fs";
import { Validator } from "@cfworker/json-schema";
import { projectPath } from "../../src/local/paths.ts";

interface Seen {
  method: string;
  url: string;
  status: number;
  headers: Headers;
  /** The parsed body, if it is JSON. */
  body: unknown;
}

const REST_PREFIX = "/api/v2";
const document = JSON.parse(readFileSync(projectPath("dist/openapi.json"), "utf8"));

// The paths with fewest parameters come first, so that `/chats/mine` is not taken for `/chats/{chatId}`.
const OPERATIONS = Object.entries<any>(document.paths)
  .sort(([a], [b]) => a.split("{").length - b.split("{").length)
  .flatMap(([path, methods]) =>
    Object.entries<any>(methods).map(([method, operation]) => {
      const prefix = operation.servers[0].url === REST_PREFIX ? REST_PREFIX : "";
      const pattern = new RegExp(`^${prefix}${path.replace(/\{\w+\}/g, "[^/]+")}/?$`);
      return { method: method.toUpperCase(), pattern, ...operation };
    }),
  );

/** Clients are told to expect new fields, but the service itself may send none that it has not declared. */
function closed(schema: any): any {
  if (Array.isArray(schema)) return schema.map(closed);
  if (typeof schema !== "object" || schema === null) return schema;
  const copy = Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, closed(value)]));
  return schema.type === "object" && schema.properties ? { additionalProperties: false, ...copy } : copy;
}

const validators = new Map<object, Validator>();

function schemaFaults(schema: object, body: unknown): string[] {
  if (!validators.has(schema)) validators.set(schema, new Validator(closed(schema), "2020-12"));
  const { errors } = validators.get(schema)!.validate(body ?? null);
  return errors.slice(-4).map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`);
}

/** How an answer of the service differs from its OpenAPI document. Empty when it fits, or is not one of the API's. */
export function misfits({ method, url, status, headers, body }: Seen): string[] {
  const { pathname } = new URL(url);
  const operation = OPERATIONS.find((one) => one.method === method.toUpperCase() && one.pattern.test(pathname));
  if (!operation || !headers.has("x-request-id")) return [];
  const declared = status >= 400 ? document.components.responses.Failure : operation.responses[status];
  const mediaType = headers.get("content-type")?.split(";")[0] ?? "none";
  const content = declared?.content[mediaType] ?? declared?.content["*/*"];
  const faults = content
    ? content.schema
      ? schemaFaults(content.schema, body)
      : []
    : [`${mediaType} is not declared`];
  return faults.map((fault) => `${operation.operationId} answered ${status}, but ${fault}`);
}
