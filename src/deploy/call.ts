export interface Answer {
  status: number;
  /** Empty when the answer is no JSON object. */
  body: Record<string, unknown>;
  headers: Headers;
}

interface Call {
  token?: string;
  headers?: Record<string, string>;
  /** Makes the call a POST. */
  body?: string;
  signal: AbortSignal;
}

/** A code such as ECONNREFUSED where there is one, since a message can quote an address. */
export function reasonOf(thrown: unknown): string {
  const { cause, error, code, message } = thrown as { cause?: object; error?: object; code?: string; message?: string };
  const inner = cause ?? error;
  if (inner) return reasonOf(inner);
  return /^E[A-Z_]+$/.test(String(code)) ? String(code) : message || "no answer";
}

/** Follows no redirect, which would carry a token to a host that is not configured. */
export async function call(url: string, { token, headers, body, signal }: Call): Promise<Answer> {
  const response = await fetch(url, {
    method: body === undefined ? "GET" : "POST",
    headers: {
      "user-agent": "Sallyport",
      "content-type": "application/json",
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
    body,
    signal,
    redirect: "manual",
  }).catch((error) => {
    throw new Error(`It cannot be reached (${reasonOf(error)}).`);
  });
  const parsed: unknown = await response.json().catch(() => undefined);
  return { status: response.status, body: { ...(parsed as object) }, headers: response.headers };
}

export function expectStatus(answer: Answer, status: number): Answer["body"] {
  if (answer.status === status) return answer.body;
  const refused = answer.status === 401 || answer.status === 403;
  throw new Error(refused ? `It refused the credentials (${answer.status}).` : `It answered ${answer.status}.`);
}
