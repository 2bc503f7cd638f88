import type { Transaction } from './database.js';
import { Prisma } from './generated/client.js';

/** How many rows one statement reads or changes, where there may be any number. */
export const ROWS_PER_PART = 1000;

/** Deletes the rows of `table` that meet `condition`, and counts them. Outside a transaction, each part commits by itself. */
export async function deleteInParts(
  client: Transaction,
  table: string,
  condition: Prisma.Sql,
  signal?: AbortSignal,
): Promise<number> {
  const from = Prisma.raw(table);
  let count = 0;
  for (let mayBeMore = true; mayBeMore && !signal?.aborted; ) {
    const [{ found, deleted }] = await client.$queryRaw<[{ found: number; deleted: number }]>`
      WITH part AS (SELECT ctid FROM ${from} WHERE ${condition} LIMIT ${ROWS_PER_PART}),
        deleted AS (DELETE FROM ${from} WHERE ctid = ANY (ARRAY(SELECT ctid FROM part)) RETURNING true)
      SELECT (SELECT count(*)::int FROM part) AS found, (SELECT count(*)::int FROM deleted) AS deleted`;
    count += deleted;
    // A row that changes meanwhile has moved, and is missed.
    mayBeMore = found === ROWS_PER_PART || deleted < found;
  }
  return count;
}

/** `find` gives up to `take` rows in the order of their keys, from after the key `after`. */
type Find<Row> = (part: { after: string; take: number }) => Promise<Row[]>;

/** The rows that `find` gives, a part at a time. No part is empty. */
export async function* inParts<Row>(find: Find<Row>, keyOf: (row: Row) => string): AsyncIterable<Row[]> {
  for (let after = ''; ; ) {
    const rows = await find({ after, take: ROWS_PER_PART });
    if (rows.length > 0) yield rows;
    if (rows.length < ROWS_PER_PART) return;
    after = keyOf(rows.at(-1) as Row);
  }
}

/** All the rows that `find` gives. */
export async function readInParts<Row>(find: Find<Row>, keyOf: (row: Row) => string): Promise<Row[]> {
  const all: Row[] = [];
  for await (const rows of inParts(find, keyOf)) all.push(...rows);
  return all;
}

/** Calls `change` with each part of the ids that `find` gives, and counts them. */
export async function changeInParts(
  find: Find<{ id: string }>,
  change: (ids: string[]) => Promise<unknown>,
): Promise<number> {
  let count = 0;
  for await (const rows of inParts(find, ({ id }) => id)) {
    await change(rows.map(({ id }) => id));
    count += rows.length;
  }
  return count;
}
