import type { ReactNode } from "react";
import type { Output } from "../../api/index.ts";
import { Badge, type Tone } from "../../ui/display.tsx";
import { words } from "../../ui/format.ts";

export type Ticket = Output<"tickets.get">;

export const KINDS: Record<Ticket["issue_type"], string> = {
  Bug: "Problem",
  Task: "Question or request",
  Story: "Idea",
};

/** The tracker's project may name its states anything. These are the usual ones. */
const TONES: Record<string, Tone> = { "in progress": "accent", done: "good", resolved: "good", closed: "good" };

export function TicketStatus({ status }: { status: string }): ReactNode {
  const name = status.toLowerCase();
  return <Badge tone={TONES[name]}>{words(name)}</Badge>;
}

export function authorName(ticket: Ticket, author: Ticket["comments"][number]["author"]): string {
  return { You: "You", Admin: "Support", User: ticket.username }[author];
}
