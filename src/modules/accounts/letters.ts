import type { Transaction } from "../../core/context.ts";
import { consoleLink, queueMail } from "../mail/index.ts";
import { issueToken, type Recipient } from "./one-time-tokens.ts";

const LINKS = {
  verify_email: {
    subject: "Verify your email address",
    text: "A Sallyport account was registered with this address. The link works once, for 24 hours.",
    label: "Verify this address",
    page: "/verify-email",
  },
  change_email: {
    subject: "Verify your new email address",
    text: "A Sallyport account is to move to this address. The link works once, for 24 hours.",
    label: "Verify this address",
    page: "/verify-email",
  },
  reset_password: {
    subject: "Reset your password",
    text: "A new password was requested for your Sallyport account. The link works once, for one hour.",
    label: "Choose a new password",
    page: "/reset-password",
  },
};

/** It holds no text of the sender's, because a stranger can have it sent to any address. */
export async function mailLink(tx: Transaction, purpose: keyof typeof LINKS, recipient: Recipient): Promise<void> {
  const { subject, text, label, page } = LINKS[purpose];
  const token = await issueToken(tx.db, purpose, recipient);
  queueMail(tx, {
    to: recipient.email,
    subject,
    paragraphs: [text, "If you did not ask for this, ignore this mail."],
    action: { label, url: consoleLink(tx.settings, page, { token }) },
  });
}

/** Tells a user of a change to how the account signs in. */
export function mailNotice(tx: Transaction, to: string, subject: string, text: string): void {
  const advice = "If this was not you, reset your password and revoke your API tokens, or contact the operator.";
  queueMail(tx, { to, subject, paragraphs: [text, advice] });
}
