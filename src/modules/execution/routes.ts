import { z } from "zod";
import { authorize } from "../../core/caller.ts";
import type { Context } from "../../core/context.ts";
import { ApiError, invalid } from "../../core/errors.ts";
import { choice, Id, text } from "../../core/fields.ts";
import { defineRoute, type RouteGroup } from "../../core/route.ts";
import { EVENT_STREAM, eventResponse } from "../../core/sse.ts";
import { PENTEST_MODES } from "../../db/schema/pentests.ts";
import type { Phase } from "../../engine/work.ts";
import { PhaseId, pentestInPath } from "../pentests/index.ts";
import { launch } from "../runs/index.ts";

const ChatRequest = z.object({
  user_prompt: text(100_000),
  agent_id: Id.nullish(),
  agent_type: choice(["general", "pentest"]).nullish(),
  pentest_id: Id.nullish(),
  mode: choice(PENTEST_MODES).nullish().describe("Default: the pentest's own mode"),
  phase_id: PhaseId.nullish(),
});

async function runPentest(ctx: Context, pentestId: number, body: z.output<typeof ChatRequest>): Promise<Response> {
  const pentest = await pentestInPath(ctx, { pentestId });
  authorize(ctx.caller, pentest.ownerId, "pentests:run");
  const guided = (body.mode ?? pentest.mode) === "guided";
  if (guided && !body.phase_id) throw invalid({ phase_id: "is required in guided mode" });
  const { run, fresh } = await launch(ctx, pentestId, {
    prompt: body.user_prompt,
    startedBy: ctx.caller.userId,
    phase: guided ? (body.phase_id as Phase) : null,
  });
  const events = await ctx.runs.events(pentestId, run.id, { after: 0, reconnect: !fresh });
  return eventResponse(events, async () => authorize(await ctx.recheck(), pentest.ownerId, "pentests:run"));
}

export const executionRoutes: RouteGroup = {
  name: "Execution",
  routes: [
    defineRoute({
      id: "execution.chat",
      method: "post",
      path: "/chat",
      summary: "Run a pentest, or one phase of it",
      description: "A run goes on when the client leaves. A repeated launch attaches to the run in progress.",
      access: ["pentests:run", "chats:write"],
      rateLimit: "launch",
      body: ChatRequest,
      response: EVENT_STREAM,
      async handle(ctx, { body }) {
        if (body.pentest_id) return runPentest(ctx, body.pentest_id, body);
        if (body.agent_type === "pentest" || body.mode) throw invalid({ pentest_id: "is required to run a pentest" });
        if (!body.agent_id) throw invalid({ agent_id: "is required for a chat turn; pentest_id runs a pentest" });
        throw new ApiError("no_model_configured", "A chat turn needs a language model, and this service has none.");
      },
    }),
  ],
};
