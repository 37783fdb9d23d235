import type { JobKind, Services, Transaction } from "../../core/context.ts";
import { finishOnce } from "../../core/outbox/consume.ts";
import { DAY, fromNow } from "../../core/time.ts";
import { compose, type Letter } from "./letter.ts";

const PURPOSE = "mail";
/** A mail that could not be sent for this long is dropped, with the link that it holds. */
const LIFETIME = 3 * DAY;

interface Unsent {
  sealed: string;
  expiresAt: number;
}

export const sendMail: JobKind<Unsent> = { name: "mail.send" };

/** Sends a mail once the transaction has committed. Until then it is stored encrypted. */
export function queueMail(tx: Transaction, letter: Letter): void {
  tx.enqueue(sendMail, {
    sealed: tx.vault.seal(PURPOSE, JSON.stringify(letter)),
    expiresAt: fromNow(LIFETIME).getTime(),
  });
}

/** The work's id is the idempotency key, so a job that runs twice sends one mail. */
export async function deliver(services: Services, unsent: Unsent, workId: string): Promise<void> {
  const { vault, mailer, files, log } = services;
  if (Date.now() > unsent.expiresAt) return log.error("A mail expired unsent", { work_id: workId });
  const letter: Letter = JSON.parse(vault.open(PURPOSE, unsent.sealed));
  const attachments = [];
  for (const { key, fileName, contentType } of letter.attachments ?? []) {
    const body = await files.get(key);
    if (!body) return log.warn("A mail was dropped because its attachment was deleted", { work_id: workId });
    attachments.push({
      fileName,
      contentType,
      base64: Buffer.from(await new Response(body).arrayBuffer()).toString("base64"),
    });
  }
  const outcome = await mailer.send({ ...(await compose(letter)), attachments }, workId);
  if (outcome === "rejected") return log.warn("The mail service rejected a mail", { work_id: workId });
  const { whenSent } = letter;
  if (!whenSent) return;
  await services.transaction(async (tx) => {
    if (await finishOnce(tx, workId)) tx.publish(whenSent);
  });
}
