interface Envelope {
  error?: { message?: string; details?: Record<string, unknown> };
}

/** A refusal by the service, or a failure to reach it. */
export class SallyportError extends Error {
  override readonly name = "SallyportError";
  /** The envelope's `details.code`; `unreachable` when no answer came. */
  readonly code: string;
  /** What is wrong with each field of the request, by its path. */
  readonly fields: Record<string, string>;

  constructor(
    message: string,
    /** The HTTP status, or 0 when no answer came. */
    readonly status: number,
    readonly details: Record<string, unknown> = {},
    options?: ErrorOptions,
  ) {
    super(message, options);
    this.code = typeof details.code === "string" ? details.code : "unexpected_answer";
    this.fields = (details.fields ?? {}) as Record<string, string>;
  }
}

export async function refusalOf(response: Response): Promise<SallyportError> {
  const { error } = ((await response.json().catch(() => null)) ?? {}) as Envelope;
  const message = error?.message ?? `The service answered with HTTP ${response.status}.`;
  return new SallyportError(message, response.status, error?.details);
}

export function unreachable(url: string, cause: unknown): SallyportError {
  const message = `Sallyport could not be reached at ${new URL(url).origin}.`;
  return new SallyportError(message, 0, { code: "unreachable" }, { cause });
}

/** What a call throws when the client's own signal, and not the call's, has ended it. */
export function isAbort(error: unknown): boolean {
  return error instanceof DOMException && ["AbortError", "TimeoutError"].includes(error.name);
}
