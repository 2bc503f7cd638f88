import type { Answerer, CallStatus } from '../contract/calls.js';
import type { Rows } from '../db/database.js';
import { Prisma } from '../db/generated/client.js';

/** A row of `calls`, with the types that its CHECK constraints ensure. */
export interface CallRow extends Rows.Call {
  status: CallStatus;
  answerer: Answerer | null;
}

/** Named in full, so that a prepared statement survives a migration that adds a column. */
export const CALL_COLUMNS: readonly string[] = Object.keys(Prisma.CallScalarFieldEnum);

export function columnsOf(table: string): string {
  return CALL_COLUMNS.map((column) => `${table}."${column}"`).join(', ');
}
