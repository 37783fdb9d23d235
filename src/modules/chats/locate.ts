import { and, eq, inArray, isNull } from "drizzle-orm";
import { ownerIds } from "../../core/caller.ts";
import type { Context, Transaction } from "../../core/context.ts";
import { found } from "../../core/errors.ts";
import { type ChatRow, chatShares, chats } from "../../db/schema/chats.ts";

/** `ownerId` is the account under which the caller sees the chat: their own, or a team that it is shared with. */
export type SeenChat = ChatRow & { ownerId: number };

export async function findChat(
  { db, caller }: Context,
  chatId: number,
  permission: "chats:read" | "chats:write",
): Promise<SeenChat> {
  const rows = await db
    .select({ chat: chats, teamId: chatShares.teamId })
    .from(chats)
    .leftJoin(
      chatShares,
      and(eq(chatShares.chatId, chats.id), inArray(chatShares.teamId, ownerIds(caller, permission))),
    )
    .where(and(eq(chats.id, chatId), isNull(chats.deletedAt)));
  const { chat } = found(rows[0], "The chat");
  const reach = chat.userId === caller.userId ? [chat.userId] : rows.map(({ teamId }) => teamId);
  const accounts = caller.accounts.filter(({ ownerId }) => reach.includes(ownerId));
  // Of several teams, the one that allows most counts.
  const best = accounts.find(({ permissions, suspended }) => permissions.has("chats:write") && !suspended);
  return { ...chat, ownerId: found(best ?? accounts[0], "The chat").ownerId };
}

/** Marks the chat as changed and holds its row until the commit. False once the chat is deleted. */
export async function touchChat(
  tx: Transaction,
  chatId: number,
  changes: Partial<Pick<ChatRow, "name" | "archived" | "deletedAt">> = {},
): Promise<boolean> {
  const touched = await tx.db
    .update(chats)
    .set({ ...changes, lastUpdatedAt: new Date() })
    .where(and(eq(chats.id, chatId), isNull(chats.deletedAt)))
    .returning({ id: chats.id });
  return touched.length > 0;
}
