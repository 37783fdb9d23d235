import type { LanguageModel } from "ai";
import type { ModelAddress } from "../core/ports.ts";

/** Each provider's client loads on first use. */
export async function languageModel({ provider, model, baseUrl, apiKey }: ModelAddress): Promise<LanguageModel> {
  if (provider === "openai_compatible") {
    const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
    const options = { name: provider, baseURL: baseUrl ?? "", apiKey: apiKey ?? undefined, includeUsage: true };
    return createOpenAICompatible(options).chatModel(model);
  }
  // An empty key keeps the client from looking for one in the environment. Both services have their routes under /v1.
  const bare = baseUrl !== null && new URL(baseUrl).pathname === "/";
  const options = { baseURL: bare ? `${baseUrl}/v1` : (baseUrl ?? undefined), apiKey: apiKey ?? "" };
  if (provider === "anthropic") return (await import("@ai-sdk/anthropic")).createAnthropic(options)(model);
  return (await import("@ai-sdk/openai")).createOpenAI(options).chat(model);
}
