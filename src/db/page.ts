import { LIMITS } from '../contract/limits.js';
import { invalidField, type Problem } from '../contract/problem.js';
import type { Page, PageQuery } from '../contract/shapes.js';

const DEFAULT_LIMIT = 50;
const HEAVY_ROWS_PER_FETCH = 26;

/** How many rows to fetch for a page: the one too many shows whether another page follows. */
export function rowsFor(query: PageQuery): number {
  return (query.limit ?? DEFAULT_LIMIT) + 1;
}

/** Makes a page of rows that were fetched with `rowsFor`. */
export function toPage<Row, Item>(
  rows: Row[],
  query: PageQuery,
  cursorOf: (row: Row) => string,
  show: (row: Row) => Item,
): Page<Item> {
  const shown = rows.slice(0, rowsFor(query) - 1);
  const last = shown.at(-1);
  return {
    data: shown.map((row) => show(row)),
    next_cursor: rows.length > shown.length && last !== undefined ? cursorOf(last) : null,
  };
}

/** A list whose rows may be megabytes each. */
export interface HeavyList<Row, Item> {
  fetch(cursor: string | undefined, take: number): Row[] | Promise<Row[]>;
  cursorOf(row: Row): string;
  bytesOf(row: Row): number;
  show(row: Row): Item;
}

/** Fetches a few rows at a time, and ends the page early once it is as large as a page may be. */
export async function readHeavyPage<Row, Item>(
  query: PageQuery,
  list: HeavyList<Row, Item>,
): Promise<Page<Item>> {
  const limit = rowsFor(query) - 1;
  const data: Item[] = [];
  let { cursor } = query;
  let bytes = 0;
  for (;;) {
    const take = Math.min(HEAVY_ROWS_PER_FETCH, limit + 1 - data.length);
    const rows = await list.fetch(cursor, take);
    for (const row of rows) {
      if (data.length === limit || bytes >= LIMITS.pageBytes) return { data, next_cursor: cursor ?? null };
      data.push(list.show(row));
      bytes += list.bytesOf(row);
      cursor = list.cursorOf(row);
    }
    if (rows.length < take) return { data, next_cursor: null };
  }
}

export function badCursor(): Problem {
  return invalidField(
    '/cursor',
    'This is not a cursor of this list. Send the `next_cursor` of the page before.',
  );
}

/** The cursor of a list of numbered versions. */
export function versionCursor({ cursor }: PageQuery): number | undefined {
  if (cursor === undefined) return undefined;
  if (!/^\d{1,9}$/.test(cursor)) throw badCursor();
  return Number(cursor);
}
