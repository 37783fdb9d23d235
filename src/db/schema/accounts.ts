import { boolean, index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { createdAt, identity, moment, updatedAt } from "../columns.ts";
import { owners } from "./owners.ts";

export const users = pgTable("users", {
  id: integer()
    .primaryKey()
    .references(() => owners.id, { onDelete: "cascade" }),
  email: text().notNull().unique(),
  username: text().notNull(),
  passwordHash: text().notNull(),
  emailVerifiedAt: moment(),
  operator: boolean().notNull().default(false),
  createdAt: createdAt(),
  updatedAt: updatedAt(),
});

export const apiTokens = pgTable(
  "api_tokens",
  {
    id: identity(),
    userId: integer()
      .notNull()
      .references(() => users.id, { onDelete: "cascade" }),
    name: text().notNull(),
    /** SHA-256 of the 40 characters after the prefix. */
    secretHash: text().notNull().unique(),
    /** Null is all that the user may do. */
    permissions: text().array(),
    expiresAt: moment(),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.userId)],
);
