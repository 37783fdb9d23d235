import { html } from "hono/html";
import type { NewEvent } from "../../core/events.ts";
import type { Mail } from "../../core/ports.ts";
import type { Settings } from "../../core/settings.ts";

/** A mail as plain data. Everything in it is text, and stays text in the HTML part. */
export interface Letter {
  to: string;
  subject: string;
  paragraphs: string[];
  action?: { label: string; url: string };
  /** Files in storage, read when the mail is sent. */
  attachments?: { key: string; fileName: string; contentType: string }[];
  /** Published once the mail service has taken the mail. */
  whenSent?: NewEvent;
}

/** A link to a page of the console, such as `/verify-email`. */
export function consoleLink(settings: Settings, page: string, query: Record<string, string> = {}): string {
  const url = new URL(`${settings.API_URL}/console${page}`);
  url.search = new URLSearchParams(query).toString();
  return url.href;
}

export async function compose({ to, subject, paragraphs, action }: Letter): Promise<Mail> {
  const oneLine = subject.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, " ").slice(0, 200);
  const button =
    "display:inline-block;padding:10px 18px;border-radius:6px;background:#12304f;color:#fff;text-decoration:none";
  const page = await html`<!doctype html>
<html lang="en"><body style="margin:0 auto;max-width:560px;padding:24px;font:15px/1.5 system-ui,sans-serif;color:#1b2430">
<h1 style="font-size:18px">${oneLine}</h1>
${paragraphs.map((paragraph) => html`<p style="white-space:pre-wrap">${paragraph}</p>`)}
${action && html`<p><a href="${action.url}" style="${button}">${action.label}</a></p>`}
<p style="color:#5b6675;font-size:13px">Sent by Sallyport.</p>
</body></html>`;
  const text = [...paragraphs, ...(action ? [`${action.label}:\n${action.url}`] : [])].join("\n\n");
  return { to, subject: oneLine, text: `${text}\n`, html: page.toString() };
}
