import { sql } from "drizzle-orm";
import { index, integer, pgTable, primaryKey, text, uniqueIndex } from "drizzle-orm/pg-core";
import { createdAt, identity, updatedAt } from "../columns.ts";
import { users } from "./accounts.ts";
import { owners } from "./owners.ts";

export const BUILT_IN_ROLES = ["owner", "admin", "member", "viewer"] as const;
export type BuiltInRole = (typeof BUILT_IN_ROLES)[number];

export const teams = pgTable("teams", {
  id: integer()
    .primaryKey()
    .references(() => owners.id, { onDelete: "cascade" }),
  name: text().notNull(),
  description: text(),
  createdAt: createdAt(),
  updatedAt: updatedAt(),
});

export const roles = pgTable(
  "roles",
  {
    id: identity(),
    /** Null for the four built-in roles, whose permissions are in code so that they follow new routes. */
    teamId: integer().references(() => teams.id, { onDelete: "cascade" }),
    builtIn: text({ enum: BUILT_IN_ROLES }).unique(),
    name: text().notNull(),
    description: text(),
    permissions: text().array().notNull().default([]),
    createdAt: createdAt(),
  },
  (table) => [uniqueIndex("roles_name_in_team").on(table.teamId, sql`lower(name)`)],
);

export const members = pgTable(
  "members",
  {
    teamId: integer()
      .notNull()
      .references(() => teams.id, { onDelete: "cascade" }),
    userId: integer()
      .notNull()
      .references(() => users.id, { onDelete: "cascade" }),
    roleId: integer()
      .notNull()
      .references(() => roles.id),
    joinedAt: createdAt(),
  },
  (table) => [
    primaryKey({ columns: [table.teamId, table.userId] }),
    index().on(table.userId),
    // The built-in owner role has id 1.
    uniqueIndex("members_one_owner").on(table.teamId).where(sql`role_id = 1`),
  ],
);

export type RoleRow = typeof roles.$inferSelect;
