import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { api, type Item } from "../../api/index.ts";
import { useSession } from "../../api/session.ts";

export type Agent = Item<"agents.list">;

/** The default agents, and those of the chosen workspace. */
export function useAgents(): UseQueryResult<Agent[]> {
  const { team, can } = useSession();
  const teamId = team?.id ?? null;
  const query = { team_id: can("agents:read") ? team?.id : undefined };
  return useQuery({
    queryKey: ["agents.list", "workspace", teamId],
    async queryFn() {
      const agents: Agent[] = [];
      for await (const agent of api.items("agents.list", { query })) agents.push(agent);
      return agents.filter((agent) => agent.is_default || agent.team_id === teamId);
    },
  });
}
