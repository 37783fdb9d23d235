import { Crosshair, Lock, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useApi } from "../../api/index.ts";
import { useSession } from "../../api/session.ts";
import { ButtonLink } from "../../ui/button.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { Figures } from "./figures.tsx";
import { RecentPentests, UrgentFindings } from "./lists.tsx";
import "./dashboard.css";

const STEPS = {
  "1. Name the target": "Give the address of a web app or API that you are authorised to test.",
  "2. Set the rules": "Say what is in scope, when and how fast. Nothing is sent outside those rules.",
  "3. Fix what is found": "Read each finding with its evidence, fix it, and have it tested again.",
};

function Welcome({ action }: { action: ReactNode }): ReactNode {
  return (
    <>
      <Card>
        <Empty icon={Crosshair} title="Welcome to Sallyport" action={action}>
          After your first pentest, this page shows your risk and what to fix first.
        </Empty>
      </Card>
      <div className="grid dashboard-figures">
        {Object.entries(STEPS).map(([title, text]) => (
          <Card key={title} title={title} description={text} />
        ))}
      </div>
    </>
  );
}

export default function Dashboard(): ReactNode {
  const { team, teams, can } = useSession();
  const allowed = can("pentests:read") && can("vulnerabilities:read");
  const pentests = useApi("pentests.list", { query: { team_id: team?.id, per_page: 5 } }, { enabled: allowed });
  const start = can("pentests:write") && (
    <ButtonLink variant="primary" icon={Plus} href="/pentests/new">
      New pentest
    </ButtonLink>
  );
  return (
    <Page
      title="Dashboard"
      description={`Where things stand for ${team?.name ?? (teams.length > 0 ? "you and your teams" : "your targets")}.`}
      actions={Boolean(pentests.data?.items.length) && start}
    >
      {allowed ? (
        <Loaded query={pentests}>
          {({ items }) =>
            items.length === 0 ? (
              <Welcome action={start} />
            ) : (
              <>
                <Figures />
                <div className="grid">
                  <UrgentFindings />
                  <RecentPentests pentests={items} />
                </div>
              </>
            )
          }
        </Loaded>
      ) : (
        <Empty icon={Lock} title="Your role does not show this team's results">
          Ask the team's owner to let you read pentests and findings.
        </Empty>
      )}
    </Page>
  );
}
