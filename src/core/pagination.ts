import * as z from "zod";
import { Id, numeric } from "./fields.ts";

const MAX_PER_PAGE = 100;

export interface PageRequest {
  page: number;
  per_page: number;
}

const Pagination = z.object({
  total: z.int(),
  count: z.int(),
  per_page: z.int(),
  current_page: z.int(),
  total_pages: z.int(),
});

export interface Page<Item> {
  items: Item[];
  pagination: z.output<typeof Pagination>;
}

export function pageQuery(perPage = 20): z.ZodObject<{ page: z.ZodType<number>; per_page: z.ZodType<number> }> {
  const size = numeric(z.number().min(1)).transform((asked) => Math.min(Math.floor(asked), MAX_PER_PAGE));
  return z.object({ page: Id.default(1), per_page: size.default(perPage) });
}

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; pagination: typeof Pagination }> {
  return z.object({ items: z.array(item), pagination: Pagination });
}

export function offsetOf({ page, per_page }: PageRequest): number {
  return (page - 1) * per_page;
}

export function toPage<Item>(items: Item[], total: number, { page, per_page }: PageRequest): Page<Item> {
  const total_pages = Math.ceil(total / per_page);
  return { items, pagination: { total, count: items.length, per_page, current_page: page, total_pages } };
}
