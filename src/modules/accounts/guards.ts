import { eq } from "drizzle-orm";
import type { Caller } from "../../core/caller.ts";
import type { Context, Services } from "../../core/context.ts";
import { ApiError } from "../../core/errors.ts";
import { throttle } from "../../core/throttle.ts";
import { users } from "../../db/schema/accounts.ts";
import { passwordMatches } from "./passwords.ts";

/** Counts a guess at one of an account's secrets, from whatever address it comes. */
export async function countGuess(services: Services, at: "password" | "code" | "reset", userId: number): Promise<void> {
  await throttle(services, "guesses", `${at}-${userId}`);
}

/** Counted by email, so that an address with no account is limited like any other. */
export async function countLogin(services: Services, email: string): Promise<void> {
  await throttle(services, "guesses", `login-${services.vault.digest("throttle", email)}`);
}

/** Each kind has its own count, so that a flood of one does not hold back the other. */
export async function countMail(services: Services, kind: "verify" | "reset", email: string): Promise<void> {
  await throttle(services, "mail", `${kind}-${services.vault.digest("throttle", email)}`);
}

/** Whoever can change how an account signs in can get a login, which no scope limits. */
export function requireUnscoped({ credential }: Caller): void {
  if (credential.unscoped) return;
  throw new ApiError("permission_denied", "A scoped API token may not do this. Use a login or an unscoped token.");
}

/** Throws 403 unless this is the caller's password and the credential is unscoped. Call it outside a transaction. */
export async function confirmPassword(ctx: Context, password: string): Promise<void> {
  requireUnscoped(ctx.caller);
  const [[user]] = await Promise.all([
    ctx.db.select({ hash: users.passwordHash }).from(users).where(eq(users.id, ctx.caller.userId)),
    countGuess(ctx, "password", ctx.caller.userId),
  ]);
  if (!passwordMatches(password, user?.hash)) throw new ApiError("wrong_password", "The password is wrong.");
}
