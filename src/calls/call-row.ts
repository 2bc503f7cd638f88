import type { Answerer, CallStatus } from '../contract/calls.js';
import { LIMITS } from '../contract/limits.js';
import type { Rows } from '../db/database.js';
import { Prisma } from '../db/generated/client.js';

/** A row of `calls`, with the types that its CHECK constraints ensure. */
export interface CallRow extends Rows.Call {
  status: CallStatus;
  answerer: Answerer | null;
}

/** Named in full, so that a prepared statement survives a migration that adds a column. */
export const CALL_COLUMNS: readonly string[] = Object.keys(Prisma.CallScalarFieldEnum);

export function columnsOf(table: string, columns: readonly string[] = CALL_COLUMNS): string {
  return [...new Set(columns)].map((column) => `${table}."${column}"`).join(', ');
}

const UNBOUNDED_COLUMNS = [
  'arguments',
  'proposed_arguments',
  'repairs',
  'context',
  'layers',
  'state',
  'progress',
  'result',
  'error',
  'votes',
];

/** The size of a row's payloads, as SQL. Postgres knows it without fetching them. */
export const PAYLOAD_BYTES = UNBOUNDED_COLUMNS.map((column) => `coalesce(octet_length(${column}), 0)`).join(
  ' + ',
);

/** Of the calls that `query` selects, the first ones in `order` that fit in memory together: always at least one. */
export function asManyAsFit(query: string, order: string): string {
  return `
    SELECT ${columnsOf('sized')} FROM (
      SELECT *, sum(${PAYLOAD_BYTES}) OVER (ORDER BY ${order} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS ahead
      FROM (${query}) found
    ) sized WHERE coalesce(ahead, 0) < ${LIMITS.pageBytes} ORDER BY ${order}`;
}
