import {
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  type UseMutationResult,
  type UseQueryOptions,
  type UseQueryResult,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { type Client, createClient } from "../../client/client.ts";
import { SallyportError } from "../../client/errors.ts";
import type { Arguments, Input, OperationId, Output } from "../../client/types.ts";
import { accessToken, checkLogin, login } from "./login.ts";

export { SallyportError } from "../../client/errors.ts";
export type { Body, Input, Item, ListId, Output, Query } from "../../client/types.ts";

/** Reads wait out a rate limit. */
export const api: Client = createClient({ baseUrl: location.origin, accessToken, retries: 2 });
/** Someone who pressed a button is told at once. */
const impatient = createClient({ baseUrl: location.origin, accessToken, retries: 0 });

function onError(error: Error): void {
  if (error instanceof SallyportError && error.status === 401) void checkLogin();
}

export const queries: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError }),
  defaultOptions: { queries: { retry: false, staleTime: 10_000 }, mutations: { networkMode: "always" } },
});

let cachedFor = login.get()?.startedAt;
login.subscribe(() => {
  if (login.get()?.startedAt === cachedFor) return;
  cachedFor = login.get()?.startedAt;
  queries.removeQueries();
});

type ReadOptions<Data> = Pick<UseQueryOptions<Data>, "enabled" | "refetchInterval" | "staleTime"> & {
  /** Shows the last answer while one for other input is on its way. */
  keepPrevious?: boolean;
};

/** Reads from the API. The cache's key is `[id, input]`. */
export function useApi<Id extends OperationId>(
  id: Id,
  input: Input<Id>,
  { keepPrevious, ...options }: ReadOptions<Output<Id>> = {},
): UseQueryResult<Output<Id>> {
  return useQuery<Output<Id>>({
    queryKey: [id, input],
    queryFn: () => api.call(id, ...([input] as Arguments<Id>)),
    placeholderData: keepPrevious ? keepPreviousData : undefined,
    ...options,
  });
}

/** An operation's id, or the group before its dot. */
export type Stale =
  OperationId | (OperationId extends infer Id ? (Id extends `${infer Group}.${string}` ? Group : never) : never);

export function refresh(...stale: Stale[]): Promise<void> {
  return queries.invalidateQueries({
    predicate: ({ queryKey: [id] }) => stale.some((name) => id === name || String(id).startsWith(`${name}.`)),
  });
}

/** Changes something. Afterwards `stale` is read again: by default, the operation's own group. */
export function useAction<Id extends OperationId>(
  id: Id,
  stale: Stale[] = [id.split(".")[0] as Stale],
): UseMutationResult<Output<Id>, Error, Input<Id>> {
  return useMutation({
    mutationFn: (input: Input<Id>) => impatient.call(id, ...([input] as Arguments<Id>)),
    onSuccess: () => void refresh(...stale),
  });
}
