import { type Mail, type Mailer, ServiceDown } from "../core/ports.ts";
import type { Settings } from "../core/settings.ts";

const TIMEOUT_MS = 15_000;

function toEmail(from: string, { to, subject, text, html, attachments }: Mail): object {
  return {
    from,
    to: [to],
    // Resend refuses a subject with a line break, and subjects quote users' text.
    subject: subject.replace(/\p{Cc}+/gu, " "),
    text,
    html,
    attachments: attachments?.map((file) => ({
      filename: file.fileName,
      content_type: file.contentType,
      content: file.base64,
    })),
  };
}

/** A wrong key or sender is the operator's to mend, and the mail should still go out once it is. */
function isFinal(status: number, name: string): boolean {
  if (status === 409) return name === "invalid_idempotent_request";
  return [400, 413, 422].includes(status) && name !== "invalid_from_address";
}

function errorName(answer: string): string {
  return /"name"\s*:\s*"(\w{1,60})"/.exec(answer)?.[1] ?? "unknown_error";
}

export function createMailer(settings: Pick<Settings, "RESEND_BASE_URL" | "RESEND_API_KEY" | "MAIL_FROM">): Mailer {
  async function post(mail: Mail, idempotencyKey: string): Promise<{ status: number; answer: string }> {
    const response = await fetch(`${settings.RESEND_BASE_URL}/emails`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${settings.RESEND_API_KEY}`,
        "content-type": "application/json",
        "idempotency-key": idempotencyKey,
        // Resend demands one, and Workers sends none by itself.
        "user-agent": "Sallyport",
      },
      body: JSON.stringify(toEmail(settings.MAIL_FROM, mail)),
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    return { status: response.status, answer: await response.text() };
  }

  return {
    async send(mail, idempotencyKey) {
      const { status, answer } = await post(mail, idempotencyKey).catch(() => {
        throw new ServiceDown("mail", "no answer");
      });
      if (status >= 200 && status < 300) return "sent";
      const name = errorName(answer);
      if (isFinal(status, name)) return "rejected";
      throw new ServiceDown("mail", `${status} ${name}`);
    },
  };
}
