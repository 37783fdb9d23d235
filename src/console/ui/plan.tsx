import type { ReactNode } from "react";
import { type Output, useApi } from "../api/index.ts";
import { useSession } from "../api/session.ts";
import { ButtonLink } from "./button.tsx";
import { Notice } from "./notice.tsx";

type Feature = Output<"tiers.list">["team"][number]["features"][number];

/** Whether the chosen team's plan, or else the user's, has this. Until the plans are read it is taken to. */
export function usePlanHas(feature: Feature | "webhooks"): boolean {
  const { user, team } = useSession();
  const { data } = useApi("tiers.list", {}, { staleTime: 300_000 });
  if (!data) return true;
  const tier = [...data.individual, ...data.team].find(({ id }) => id === (team ?? user).tier_id);
  if (!tier) return false;
  return feature === "webhooks" ? tier.max_webhooks !== 0 : tier.features.includes(feature);
}

export function PlanNotice({ children }: { children: ReactNode }): ReactNode {
  return (
    <Notice
      action={
        <ButtonLink compact href="/billing">
          See plans
        </ButtonLink>
      }
    >
      {children}
    </Notice>
  );
}
