import type { Tenant } from "./tenant.ts";

/** An answered exchange of the tenant's that cost 1,500 micro-dollars and is in no chat. Gives its id. */
export async function seedOperation(tenant: Tenant, prompt = "Hello", kind = "chat"): Promise<number> {
  const [{ id }] = await tenant.stack.sql(
    `insert into operations (owner_id, user_id, kind, agent_id, agent_name, agent_role, model_id, model_alias, provider,
       prompt_ref, prompt_sha256, prompt, answer, input_tokens, output_tokens, cost_micros, finished_at)
     values ($1, $1, $3, 1, 'Helper', 'helper', 1, 'seeded', 'openai', '', '', $2, 'An answer', 10, 5, 1500, now())
     returning id`,
    [tenant.id, prompt, kind],
  );
  return id;
}
