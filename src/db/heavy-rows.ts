// Rows that may be megabytes each. They are measured first, so that room is reserved before they are read.
import { LIMITS } from '../contract/limits.js';
import type { Page, PageQuery } from '../contract/shapes.js';
import { JsonText, stringifyJson } from '../json/index.js';
import { type MemoryAccount, WEIGHT } from '../runtime/memory.js';
import { paced } from '../runtime/pacing.js';
import type { Database } from './database.js';
import { Prisma } from './generated/client.js';
import { toPage } from './page.js';
import { bytesOf } from './payloads.js';

/** How much is read at a time, unless one row is larger. */
export const PART_BYTES = 4 * 1024 * 1024;

export interface Sized {
  bytes: number;
}

export interface ListParts {
  db: Database;
  memory: MemoryAccount;
}

/** Some rows of a table, which the column `key` tells apart. */
export interface HeavyRows<Key, Row> {
  table: string;
  key: keyof Row & string;
  /** The other columns of the table's key. */
  owner: { tenant_id: string; user_id?: string };
  /** Those that may be large. */
  columns: readonly string[];
  /** In any order. */
  fetch(keys: Key[]): Promise<Row[]>;
}

type Measured<Key> = Sized & { key: Key };

/** They end with the one that takes them past `bytes`, so there is always at least one. */
export function firstThatFit<Item extends Sized>(items: Item[], bytes: number): Item[] {
  let total = 0;
  return items.filter((item) => {
    const fits = total < bytes;
    total += item.bytes;
    return fits;
  });
}

/** Divides items, in their order, into parts that are read together. */
export function* partsOf<Item extends Sized>(items: Item[]): Iterable<Item[]> {
  for (let taken = 0; taken < items.length; ) {
    const part = firstThatFit(items.slice(taken), PART_BYTES);
    taken += part.length;
    yield part;
  }
}

export function totalBytes(items: Sized[]): number {
  return items.reduce((sum, { bytes }) => sum + bytes, 0);
}

/** `found` has the keys of `rowsFor(query)` rows. The page ends early once it is as large as a page may be. */
export async function readHeavyPage<Key, Row>(
  { db, memory }: ListParts,
  query: PageQuery,
  found: Key[],
  rows: HeavyRows<Key, Row> & { show(row: Row): unknown },
): Promise<Page<JsonText>> {
  const keys = toPage(found, query, String, (key) => key);
  const measured = await measure(db, rows, keys.data);
  const fitting = firstThatFit(measured, LIMITS.pageBytes);
  await memory.reserve(totalBytes(fitting) * WEIGHT.text);
  const data: JsonText[] = [];
  // Each part is written out as it comes, since writing the whole page at once would hold up the event loop.
  for (const part of partsOf(fitting))
    for (const row of await fetchPart(memory, rows, part))
      data.push(new JsonText(stringifyJson(rows.show(row))));
  return {
    data,
    next_cursor: fitting.length < measured.length ? String(fitting.at(-1)?.key) : keys.next_cursor,
  };
}

/** Gives the rows with these keys in their order, holding few at a time. */
export async function* eachHeavyRow<Key, Row>(
  { db, memory }: ListParts,
  keys: Key[],
  rows: HeavyRows<Key, Row>,
): AsyncIterable<Row> {
  for (const part of partsOf(await measure(db, rows, keys))) {
    const room = totalBytes(part) * WEIGHT.text;
    await memory.reserve(room);
    try {
      yield* await fetchPart(memory, rows, part);
    } finally {
      memory.release(room);
    }
  }
}

/** A row that has been deleted since its key was found is left out, here and in `fetchPart`. */
async function measure<Key, Row>(
  db: Database,
  { table, key, owner, columns }: HeavyRows<Key, Row>,
  keys: Key[],
): Promise<Measured<Key>[]> {
  if (keys.length === 0) return [];
  const owned = Object.entries(owner).map(([column, value]) => Prisma.sql`${Prisma.raw(column)} = ${value}`);
  const size = Prisma.raw(bytesOf(columns.map((column) => `"${column}"::text`)));
  const measured = await db.prisma.$queryRaw<Measured<Key>[]>`
    SELECT ${Prisma.raw(key)} AS key, ${size} AS bytes FROM ${Prisma.raw(table)}
    WHERE ${Prisma.join(owned, ' AND ')} AND ${Prisma.raw(key)} = ANY (${keys})`;
  const byKey = new Map(measured.map((row) => [row.key, row]));
  return keys.flatMap((one) => byKey.get(one) ?? []);
}

async function fetchPart<Key, Row>(
  memory: MemoryAccount,
  rows: HeavyRows<Key, Row>,
  part: Measured<Key>[],
): Promise<Row[]> {
  await paced(memory, totalBytes(part));
  const keys = part.map(({ key }) => key);
  const byKey = new Map<unknown, Row>((await rows.fetch(keys)).map((row) => [row[rows.key], row]));
  return keys.map((key) => byKey.get(key)).filter((row) => row !== undefined);
}
