import { bigint, integer, timestamp } from "drizzle-orm/pg-core";

// The builders' own types carry nullability and defaults into every row type, so these stay inferred.
export const identity = () => integer().primaryKey().generatedByDefaultAsIdentity();
export const moment = () => timestamp({ withTimezone: true, precision: 3 });
export const createdAt = () => moment().notNull().defaultNow();
export const updatedAt = () => createdAt().$onUpdate(() => new Date());
/** Money, in millionths of a dollar. */
export const micros = () => bigint({ mode: "number" });
