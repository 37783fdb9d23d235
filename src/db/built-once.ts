import type { Database } from "./database.ts";

/**
 * Keeps a statement with placeholders for each database and variant, since Drizzle takes longer to write a large one
 * than Postgres takes to run it. The variants must be few.
 */
export function builtOnce<Statement, Variant = void>(
  build: (db: Database, variant: Variant) => { prepare(name: string): Statement },
): (db: Database, variant: Variant) => Statement {
  const built = new WeakMap<Database, Map<Variant, Statement>>();
  return (db, variant) => {
    const variants = built.get(db) ?? new Map<Variant, Statement>();
    // It has no name, because a pooler gives each transaction whichever connection is free.
    const statement = variants.get(variant) ?? build(db, variant).prepare("");
    built.set(db, variants.set(variant, statement));
    return statement;
  };
}
