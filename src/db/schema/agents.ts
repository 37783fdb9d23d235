import { boolean, index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { createdAt, identity, micros, updatedAt } from "../columns.ts";
import { owners } from "./owners.ts";

export const models = pgTable("models", {
  id: identity(),
  alias: text().notNull().unique(),
  provider: text({ enum: ["builtin", "anthropic", "openai", "openai_compatible"] }).notNull(),
  model: text().notNull(),
  inputMicrosPerMtok: micros().notNull(),
  outputMicrosPerMtok: micros().notNull(),
  agentic: boolean().notNull().default(false),
  createdAt: createdAt(),
});

export const agents = pgTable(
  "agents",
  {
    id: identity(),
    /** Null for the default agents, which everyone may use and nobody may change. */
    ownerId: integer().references(() => owners.id, { onDelete: "cascade" }),
    name: text().notNull(),
    role: text().notNull(),
    instructions: text().notNull(),
    agentType: text({ enum: ["general", "pentest"] }).notNull(),
    phaseId: integer(),
    modelId: integer()
      .notNull()
      .references(() => models.id),
    tools: text().array().notNull(),
    createdAt: createdAt(),
    updatedAt: updatedAt(),
  },
  (table) => [index().on(table.ownerId)],
);
