import type { ReactNode } from "react";
import { useAction, useApi } from "../../api/index.ts";
import { useSession } from "../../api/session.ts";
import { Card, Page } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Branding } from "./branding.tsx";
import { Fonts } from "./fonts.tsx";
import { ProfileSummary } from "./profile.tsx";

function OwnerProfile(): ReactNode {
  const { team, can } = useSession();
  const query = { team_id: team?.id };
  const set = useAction("reportProfiles.set");
  return (
    <Card title="Profile" description="What a report holds, unless its pentest has a profile of its own.">
      <Loaded query={useApi("reportProfiles.get", { query })}>
        {(profile) => (
          <ProfileSummary
            profile={profile}
            above="Sallyport’s defaults"
            save={can("reports:write") ? (body) => set.mutateAsync({ query, body }) : undefined}
          />
        )}
      </Loaded>
    </Card>
  );
}

export default function ReportSettings(): ReactNode {
  const { team, can } = useSession();
  return (
    <Page title="Report settings" description={`For the reports of ${team ? team.name : "your own pentests"}.`}>
      {can("reports:read") && <OwnerProfile />}
      {can("branding:read") && <Branding />}
      <Fonts />
    </Page>
  );
}
