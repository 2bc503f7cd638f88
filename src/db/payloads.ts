/** The columns of `calls` that users, models and tools write. */
export const PAYLOAD_COLUMNS = [
  'arguments',
  'proposed_arguments',
  'repairs',
  'context',
  'layers',
  'state',
  'progress',
  'result',
  'response',
  'error',
  'votes',
  'earlier_arguments',
  'earlier_votes',
  'reason',
  'metadata',
  'warnings',
  'provider_call_id',
  'marks',
  'marked',
  'facts',
  'fact_notes',
  'earlier_facts',
] as const;

/** The size of some columns, as SQL. Postgres knows it without fetching them. */
export function bytesOf(columns: readonly string[]): string {
  return columns.map((column) => `coalesce(octet_length(${column}), 0)`).join(' + ');
}

export const PAYLOAD_BYTES = bytesOf(PAYLOAD_COLUMNS);
