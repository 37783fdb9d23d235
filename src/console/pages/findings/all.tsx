import type { ReactNode } from "react";
import { useSession } from "../../api/session.ts";
import { ButtonLink } from "../../ui/button.tsx";
import { Page } from "../../ui/page.tsx";
import { FindingList } from "./list/list.tsx";

export default function AllFindings(): ReactNode {
  const { team } = useSession();
  return (
    <Page title="Findings" description="What all of your pentests have found, with each flaw listed once.">
      <FindingList
        source={{ teamId: team?.id ?? null }}
        empty={{
          title: "No findings yet",
          children: "They appear here as a test proves them, or when you import another scanner's results.",
          action: <ButtonLink href="/pentests">Go to your pentests</ButtonLink>,
        }}
      />
    </Page>
  );
}
