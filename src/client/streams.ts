import type { Client } from "./client.ts";
import { isAbort, SallyportError } from "./errors.ts";
import { readEvents, type StreamEvent } from "./events.ts";
import { type FollowOptions, followRun } from "./follow.ts";
import type { Body } from "./types.ts";

type ChatBody = Body<"execution.chat">;

export type Launch = { pentest_id: number } & Partial<Pick<ChatBody, "user_prompt" | "mode" | "phase_id">>;
export type Turn = { agent_id: number } & Pick<ChatBody, "user_prompt" | "chat_id" | "team_id" | "context" | "files">;

/** Starts a run, or joins the live one, and follows it as `followRun` does. Nothing is sent until the loop begins. */
export async function* launchRun(
  client: Pick<Client, "call">,
  launch: Launch,
  options: Omit<FollowOptions, "after" | "response"> = {},
): AsyncGenerator<StreamEvent> {
  const { user_prompt = "Run the pentest.", mode = launch.phase_id ? "guided" : "automatic" } = launch;
  const body = { ...launch, user_prompt, mode };
  const response = await client.call("execution.chat", { body }, { signal: options.signal });
  yield* followRun(client, launch.pentest_id, { ...options, response });
}

/** The events of one chat turn, up to `complete`. A turn cannot be resumed, so one that fails or is cut off throws. */
export async function* chatTurn(
  client: Pick<Client, "call">,
  turn: Turn | FormData,
  { signal }: { signal?: AbortSignal } = {},
): AsyncGenerator<StreamEvent> {
  const response = await client.call("execution.chat", { body: turn }, { signal });
  let cause: unknown;
  try {
    for await (const event of readEvents(response)) {
      if (event.type === "error") {
        throw new SallyportError(event.error ?? "The turn failed.", response.status, event.data);
      }
      yield event;
      if (event.type === "complete") return;
    }
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof SallyportError || isAbort(error)) throw error;
    cause = error;
  }
  throw new SallyportError(
    "The stream was lost before the answer was finished.",
    0,
    { code: "unreachable" },
    { cause },
  );
}
