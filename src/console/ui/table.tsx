import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Pagination } from "../../client/types.ts";
import { type Input, type Item, type ListId, useApi } from "../api/index.ts";
import { Button } from "./button.tsx";
import { number } from "./format.ts";
import { Empty, type EmptyProps, Loaded } from "./states.tsx";

/** The first column names the row. One with no title holds its actions. */
export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  right?: boolean;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  empty: EmptyProps;
}

/** At phone width each row becomes a list of its cells. */
export function Table<Row>({ label, columns, rows, empty }: TableProps<Row> & { rows: readonly Row[] }): ReactNode {
  if (rows.length === 0)
    return (
      <div className="table-frame">
        <Empty {...empty} />
      </div>
    );
  const classOf = (column: Column<Row>): string | undefined =>
    column.right || !column.title ? "right" : column === columns[0] ? "main" : undefined;
  return (
    <div className="table-frame">
      <table className="table" aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} scope="col" className={classOf(column)}>
                {column.title || <span className="unseen">Actions</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={(row as { id?: number | string }).id ?? index}>
              {columns.map((column) => (
                <td
                  key={column.title}
                  className={classOf(column)}
                  data-label={(column !== columns[0] && column.title) || undefined}
                >
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Pager({ pagination, onPage }: { pagination: Pagination; onPage: (page: number) => void }): ReactNode {
  const { current_page: page, total_pages, total } = pagination;
  if (total_pages <= 1 && page === 1) return null;
  return (
    <div className="row end">
      <span className="muted small">
        Page {number(page)} of {number(total_pages)} · {number(total)} in all
      </span>
      <Button icon={ChevronLeft} label="Previous page" disabled={page <= 1} onClick={() => onPage(page - 1)} />
      <Button icon={ChevronRight} label="Next page" disabled={page >= total_pages} onClick={() => onPage(page + 1)} />
    </div>
  );
}

interface ListProps<Id extends ListId> extends TableProps<Item<Id>> {
  id: Id;
  input: Input<Id>;
  /** Milliseconds between reads, for as long as it gives a number. */
  poll?: (rows: Item<Id>[]) => number | false;
}

/** A paginated list of the API, with its loading, empty and error states. */
export function ListTable<Id extends ListId>({ id, input, poll, ...table }: ListProps<Id>): ReactNode {
  type Listed = { items: Item<Id>[]; pagination: Pagination };
  const filter = JSON.stringify(input);
  const [place, setPlace] = useState({ filter, page: 1 });
  const page = place.filter === filter ? place.page : 1;
  const paged = { ...input, query: { ...(input as { query?: object }).query, page } } as Input<Id>;
  const query = useApi(id, paged, {
    keepPrevious: true,
    refetchInterval: ({ state }) => (state.data && poll ? poll((state.data as unknown as Listed).items) : false),
  });
  return (
    <Loaded query={query}>
      {(data) => (
        <>
          <Table {...table} rows={(data as unknown as Listed).items} />
          <Pager
            pagination={(data as unknown as Listed).pagination}
            onPage={(next) => setPlace({ filter, page: next })}
          />
        </>
      )}
    </Loaded>
  );
}
