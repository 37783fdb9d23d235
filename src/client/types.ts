import type { ROUTES } from "./generated/routes.ts";
import type { operations } from "./generated/schema.ts";

/** An operation's id in the OpenAPI document, such as `findings.list`. */
export type OperationId = keyof typeof ROUTES;

type Operation<Id extends OperationId> = operations[Id];
type Present<T> = [NonNullable<T>] extends [never] ? unknown : NonNullable<T>;
type Json<T> = T extends { content: { "application/json": infer Value } } ? Value : never;
type Success<Responses> = Responses[Exclude<keyof Responses, "default">];
type Part<Name extends string, T> = [T] extends [never]
  ? unknown
  : Record<never, never> extends T
    ? { [Key in Name]?: T }
    : { [Key in Name]: T };

export type Query<Id extends OperationId> = NonNullable<Operation<Id>["parameters"]["query"]>;
export type Body<Id extends OperationId> = Json<NonNullable<Operation<Id>["requestBody"]>>;

type Upload<Id extends OperationId> = [NonNullable<Operation<Id>["requestBody"]>] extends [never]
  ? never
  : NonNullable<Operation<Id>["requestBody"]> extends { content: infer Content }
    ? [Exclude<keyof Content, "application/json">] extends [never]
      ? never
      : FormData | Blob
    : never;

/** The path's parameters by name, with `query` and `body` where the operation takes them. */
export type Input<Id extends OperationId> = Present<Operation<Id>["parameters"]["path"]> &
  Part<"query", Query<Id>> &
  Part<"body", Body<Id> | Upload<Id>> &
  object;

/** The envelope's `data`; or the `Response` itself, for a file or a stream. */
export type Output<Id extends OperationId> = (typeof ROUTES)[Id] extends { raw: true }
  ? Response
  : Json<Success<Operation<Id>["responses"]>> extends { data: infer Data }
    ? Data
    : never;

export interface Pagination {
  total: number;
  count: number;
  per_page: number;
  current_page: number;
  total_pages: number;
}

/** The operations that answer with a page of `items`. */
export type ListId = {
  [Id in OperationId]: Output<Id> extends { items: unknown[]; pagination: Pagination } ? Id : never;
}[OperationId];

export type Item<Id extends OperationId> = Output<Id> extends { items: (infer Row)[] } ? Row : never;

export interface CallOptions {
  signal?: AbortSignal;
  /** One is made for each call of a creating route. Give your own to repeat a call from another process. */
  idempotencyKey?: string;
}

/** The input may be left out when nothing in it is required. */
export type Arguments<Id extends OperationId> =
  Record<never, never> extends Input<Id>
    ? [input?: Input<Id>, options?: CallOptions]
    : [input: Input<Id>, options?: CallOptions];

type GroupOf<Id> = Id extends `${infer Name}.${string}` ? Name : never;

/** `findings.list` as `client.findings.list(…)`. */
export type Calls = {
  [Group in GroupOf<OperationId>]: {
    [Id in OperationId as Id extends `${Group}.${infer Verb}` ? Verb : never]: (
      ...args: Arguments<Id>
    ) => Promise<Output<Id>>;
  };
};
