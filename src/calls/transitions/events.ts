// The events that a transition writes, in the statement that makes them true.

import { SYSTEM } from '../../tenants/events.js';

/** Further ids and digests for a call's events. */
export interface EventDetail {
  /** Of the facts that the call was judged on. */
  facts_hash?: string;
  fact_of?: string;
  /** Those that an escalation names. */
  groups?: string[];
  proposed_hash?: string;
  rule?: string | null;
  source?: string;
  vote?: 'approve' | 'reject';
}

/** What an event says of its call. */
export const EVENT_SUBJECT = [
  'id',
  'tenant_id',
  'status',
  'approval_status',
  'tool',
  'tool_version',
  'attempts',
  'arguments_hash',
  'salt',
  'result',
  'error',
];

/** How the `detail` of a new call begins, unless its arguments were repaired. */
const AS_PROPOSED = `('{"proposed_hash":"' || arguments_hash || '"')`;

/**
 * The columns from which the SQL function `event_data` spells out a call's `data`. The digests tie what was proposed,
 * approved, run and returned. The name of a tool that does not exist is a model's own text, and so is left out.
 */
const PACKED = {
  attempt: 'nullif(attempts, 0)',
  tool_version: 'tool_version',
  tool: 'CASE WHEN tool_version IS NOT NULL THEN tool END',
  status: `CASE WHEN type ^@ 'approval.' THEN approval_status WHEN type <> 'call.' || status THEN status END`,
  as_proposed: `detail ^@ ${AS_PROPOSED}`,
  detail: `nullif(btrim(replace(detail, ${AS_PROPOSED}, ''), '{,}'), '')`,
  arguments_hash: `decode(arguments_hash, 'hex')`,
  result_hash: `sha256(convert_to(salt || coalesce(result, error), 'UTF8'))`,
};

const INSERT = `INSERT INTO packed_unsealed_events (tenant_id, type, actor, resource_id, ${Object.keys(PACKED)})`;

/** A batch's event says nothing that its type and its id do not. */
function batchEventsOf(finished: string): string {
  const nothing = Object.keys(PACKED).map(() => 'NULL');
  return `SELECT tenant_id, 'batch.finished', '${SYSTEM}', id, ${nothing} FROM ${finished}`;
}

/**
 * Writes an event for each row of `query`, which has the `EVENT_SUBJECT`, `type`, `actor` and `detail`.
 * After those comes one for each of the `finishedBatches`.
 */
export function recordEventsOf(query: string, finishedBatches?: string): string {
  return `
    ${INSERT} SELECT tenant_id, type, actor, id, ${Object.values(PACKED)} FROM (${query}) event
    ${finishedBatches ? `UNION ALL ${batchEventsOf(finishedBatches)}` : ''}`;
}

/** The same for batches that finish while no call of theirs changes. */
export function recordBatchEventsOf(finished: string): string {
  return `${INSERT} ${batchEventsOf(finished)}`;
}
