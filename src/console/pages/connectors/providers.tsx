import type { ReactNode } from "react";
import type { Body, Item } from "../../api/index.ts";
import { Badge } from "../../ui/display.tsx";

export type Connector = Item<"integrations.list">;
export type Provider = Connector["provider"];
export type Config = NonNullable<Body<"integrations.create">["config"]>;

interface Question {
  /** The path of the request's field. */
  name: string;
  label: string;
  hint: string;
  type?: "url" | "email" | "password";
  initial?: string;
}

interface Guide {
  name: string;
  purpose: string;
  questions: Question[];
  /** What to do in the tracker, so that it calls us. */
  inbound?: { where: string; events: string };
}

export const PROVIDERS: Record<Provider, Guide> = {
  jira: {
    name: "Jira",
    purpose: "One Jira Cloud issue for each finding, kept in step both ways.",
    questions: [
      { name: "base_url", label: "Site address", type: "url", hint: "Such as https://example.atlassian.net." },
      { name: "config.project", label: "Project key", hint: "Such as SEC. Its create screen must have Labels." },
      { name: "config.issue_type", label: "Issue type", initial: "Bug", hint: "As the project names it." },
      {
        name: "credentials.email",
        label: "Account email",
        type: "email",
        hint: "It must be able to browse, create, edit, transition and comment on issues.",
      },
      {
        name: "credentials.api_token",
        label: "API token",
        type: "password",
        hint: "Make one at id.atlassian.com, under Security, API tokens.",
      },
    ],
    inbound: {
      where: "In Jira, open Settings, System, WebHooks, and create a webhook.",
      events: "Tick “Issue updated” and “Comment created”, and save.",
    },
  },
  github: {
    name: "GitHub",
    purpose: "One GitHub issue for each finding, kept in step both ways.",
    questions: [
      {
        name: "config.repository",
        label: "Repository",
        hint: "As owner/name. Use a private one: issues tell how to reproduce each flaw.",
      },
      {
        name: "credentials.token",
        label: "Access token",
        type: "password",
        hint: "A fine-grained token that can read and write the repository’s issues.",
      },
      {
        name: "base_url",
        label: "API address",
        type: "url",
        initial: "https://api.github.com",
        hint: "For Enterprise Server, https://HOST/api/v3.",
      },
    ],
    inbound: {
      where: "In the repository, open Settings, Webhooks, and add a webhook with the content type application/json.",
      events: "Choose individual events, tick “Issues” and “Issue comments”, and save.",
    },
  },
  slack: {
    name: "Slack",
    purpose: "A message in a channel for each event that you choose.",
    questions: [
      {
        name: "credentials.webhook_url",
        label: "Webhook URL",
        type: "password",
        hint: "At api.slack.com/apps, open your app, then Incoming Webhooks, and add one for the channel.",
      },
    ],
  },
};

export function Health({ connector }: { connector: Connector }): ReactNode {
  if (!connector.active) return <Badge tone="warn">Paused</Badge>;
  return connector.last_error ? <Badge tone="bad">Failing</Badge> : <Badge tone="good">Active</Badge>;
}

export function destinationOf({ config, base_url }: Connector): string {
  const { project, repository } = config as Config;
  return repository ?? [project, new URL(base_url).host].filter(Boolean).join(" on ");
}
