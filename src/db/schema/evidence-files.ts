import { index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { createdAt, identity } from "../columns.ts";
import { findings } from "./findings.ts";

/** What people attach to a finding to show its fix. A trigger removes the stored file when its row is deleted. */
export const evidenceFiles = pgTable(
  "evidence_files",
  {
    id: identity(),
    findingId: integer()
      .notNull()
      .references(() => findings.id, { onDelete: "cascade" }),
    fileName: text().notNull(),
    /** The media type of the checked content, whatever the upload declared. */
    fileType: text().notNull(),
    /** In bytes. */
    fileSize: integer().notNull(),
    sha256: text().notNull(),
    storageKey: text().notNull(),
    uploadedBy: integer().notNull(),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.findingId, table.id)],
);

export type EvidenceFileRow = typeof evidenceFiles.$inferSelect;
