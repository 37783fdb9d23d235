import { type GetColumnData, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";

type RowOf<Columns extends Record<string, PgColumn>> = { [Key in keyof Columns]: GetColumnData<Columns[Key]> };

/**
 * The rows of a query that selects `columns`, as one value. Several lists then fit in one statement, and the driver
 * parses one JSON text in place of each cell.
 */
export function jsonRows<Columns extends Record<string, PgColumn>>(
  columns: Columns,
  query: SQLWrapper,
): SQL<RowOf<Columns>[]> {
  const fields = Object.entries(columns);
  const names = sql.raw(fields.map((_, index) => `c${index}`).join(", "));
  function decode(cells: unknown[]): RowOf<Columns> {
    const row: Record<string, unknown> = {};
    fields.forEach(([key, column], index) => {
      row[key] = cells[index] === null ? null : column.mapFromDriverValue(cells[index]);
    });
    return row as RowOf<Columns>;
  }
  return sql`array_to_json(array(select json_build_array(${names}) from ${query} as listed(${names})))`.mapWith(
    (rows: unknown[][]) => rows.map(decode),
  );
}
