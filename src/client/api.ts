import { readEvents, type StreamEvent } from "./events.ts";

export interface Page<Item> {
  items: Item[];
  pagination: { total: number; total_pages: number };
}

/** One host of the service: the REST API or the streaming backend. Answers are the envelope's `data`. */
export interface ApiClient {
  get<Data>(path: string): Promise<Data>;
  post<Data>(path: string, body: object): Promise<Data>;
  put<Data>(path: string, body: object): Promise<Data>;
  /** Every item of a paginated list. `path` has no query. */
  list<Item>(path: string): Promise<Item[]>;
  stream(path: string, body: object): Promise<AsyncIterable<StreamEvent>>;
}

export function createClient(baseUrl: string, apiKey: string, signal?: AbortSignal): ApiClient {
  async function send(method: string, path: string, body?: object): Promise<Response> {
    const response = await fetch(baseUrl + path, {
      method,
      headers: { "X-API-Key": apiKey, ...(body && { "Content-Type": "application/json" }) },
      body: body && JSON.stringify(body),
      // A redirect would carry the key to wherever it points.
      redirect: "error",
      signal,
    });
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${await refusal(response)}`);
    return response;
  }

  async function call<Data>(method: string, path: string, body?: object): Promise<Data> {
    const envelope = (await (await send(method, path, body)).json()) as { data?: Data };
    if (envelope.data === undefined) throw new Error(`${method} ${path} answered with no data.`);
    return envelope.data;
  }

  return {
    get: (path) => call("GET", path),
    post: (path, body) => call("POST", path, body),
    put: (path, body) => call("PUT", path, body),
    async list<Item>(path: string) {
      const items: Item[] = [];
      for (let number = 1; ; number++) {
        const page = await call<Page<Item>>("GET", `${path}?per_page=100&page=${number}`);
        items.push(...page.items);
        if (number >= page.pagination.total_pages) return items;
      }
    },
    stream: async (path, body) => readEvents(await send("POST", path, body)),
  };
}

async function refusal(response: Response): Promise<string> {
  const envelope = (await response.json().catch(() => null)) as { error?: { message?: string } } | null;
  return envelope?.error?.message ?? response.statusText;
}
