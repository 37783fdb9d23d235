import { sql } from "drizzle-orm";
import { boolean, index, integer, pgTable, text, uniqueIndex } from "drizzle-orm/pg-core";
import { createdAt, identity, moment, updatedAt } from "../columns.ts";
import { owners } from "./owners.ts";

export const users = pgTable(
  "users",
  {
    id: integer()
      .primaryKey()
      .references(() => owners.id, { onDelete: "cascade" }),
    email: text().notNull().unique(),
    username: text().notNull(),
    passwordHash: text().notNull(),
    emailVerifiedAt: moment(),
    timezone: text().notNull().default("UTC"),
    operator: boolean().notNull().default(false),
    createdAt: createdAt(),
    updatedAt: updatedAt(),
  },
  () => [uniqueIndex("users_username_unique").on(sql`lower(username)`)],
);

/** A login. Ending it deletes its row, which every request with one of its JWTs looks for. */
export const sessions = pgTable(
  "sessions",
  {
    id: identity(),
    userId: integer()
      .notNull()
      .references(() => users.id, { onDelete: "cascade" }),
    expiresAt: moment().notNull(),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.userId)],
);
