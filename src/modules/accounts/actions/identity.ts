import { eq } from "drizzle-orm";
import { authorize } from "../../../core/caller.ts";
import type { Context, Services } from "../../../core/context.ts";
import { ApiError, invalid } from "../../../core/errors.ts";
import { throttle } from "../../../core/throttle.ts";
import { violates } from "../../../db/database.ts";
import { users } from "../../../db/schema/accounts.ts";
import { createOwner } from "../../owners/index.ts";
import { confirmPassword, countMail } from "../guards.ts";
import { mailLink, mailNotice } from "../letters.ts";
import { cancelTokens, findToken, spendToken } from "../one-time-tokens.ts";
import { hashPassword } from "../passwords.ts";
import { describeUser, lockUser, type UserRow } from "../queries.ts";
import type { Registration, User } from "../schemas.ts";

function emailTaken(): ApiError {
  return new ApiError("email_taken", "An account already has this email address.");
}

function explainClash(error: unknown): never {
  if (violates(error, "users_email_unique")) throw emailTaken();
  if (violates(error, "users_username_unique")) throw new ApiError("username_taken", "This username is taken.");
  throw error;
}

export async function createAccount(services: Services, { email, username, password }: Registration): Promise<User> {
  const passwordHash = hashPassword(password);
  // An address can be registered only once, so this needs no limit by recipient.
  return services
    .transaction(async (tx) => {
      const id = await createOwner(tx.db, { kind: "user", tierId: tx.settings.DEFAULT_TIER, privateTargets: false });
      await tx.db.insert(users).values({ id, email, username, passwordHash });
      await mailLink(tx, "verify_email", { id, email });
      return describeUser(tx.db, id);
    })
    .catch(explainClash);
}

/** Verifies the account's address, or moves the account to the new one that the token was sent to. */
export async function verifyAddress(services: Services, token: string): Promise<void> {
  const link = await findToken(services.db, token, ["verify_email", "change_email"]);
  await services
    .transaction(async (tx) => {
      const user = await spendToken(tx.db, link);
      await tx.db.update(users).set({ email: link.email, emailVerifiedAt: new Date() }).where(eq(users.id, user.id));
      if (link.email === user.email) return cancelTokens(tx.db, user.id, ["verify_email"]);
      await cancelTokens(tx.db, user.id, ["verify_email", "reset_password"]);
      mailNotice(tx, user.email, "Your email address was changed", `Your Sallyport account now uses ${link.email}.`);
    })
    .catch(explainClash);
}

export async function requestEmailChange(ctx: Context, email: string, password: string): Promise<void> {
  const { userId } = ctx.caller;
  await confirmPassword(ctx, password);
  if (email === ctx.caller.email) throw invalid({ email: "is already this account's address" });
  if (await ctx.db.$count(users, eq(users.email, email))) throw emailTaken();
  await throttle(ctx, "mail", `sender-${userId}`);
  await countMail(ctx, "verify", email);
  await ctx.transaction(async (tx) => {
    const user = await lockUser(tx.db, userId);
    await cancelTokens(tx.db, userId, ["change_email"]);
    await mailLink(tx, "change_email", { id: userId, email });
    const text = `Your Sallyport account will move to ${email} once that address is verified. A new password cancels this.`;
    mailNotice(tx, user.email, "A change of your email address was requested", text);
  });
}

export async function updateUser(ctx: Context, change: Partial<Pick<UserRow, "timezone" | "username">>): Promise<User> {
  const { userId } = ctx.caller;
  authorize(ctx.caller, userId, "account:write");
  await ctx.db.update(users).set(change).where(eq(users.id, userId)).catch(explainClash);
  return describeUser(ctx.db, userId);
}
