import { invalidField, type Problem } from '../contract/problem.js';
import type { Page, PageQuery } from '../contract/shapes.js';

const DEFAULT_LIMIT = 50;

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
