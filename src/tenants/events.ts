import type { Transaction } from '../db/database.js';
import { ROWS_PER_PART } from '../db/in-parts.js';
import { type JsonObject, stringifyJson } from '../json/index.js';

/** The actor of whatever Toolbooth does by itself. */
export const SYSTEM = 'system';

export interface NewEvent {
  type: string;
  /** The id or name of what changed. */
  id: string;
  /** Further ids, statuses and digests. An event never changes, so it must hold nothing to erase. */
  data?: JsonObject;
}

/** Records events in the transaction that makes them true. A call's transitions write their own. */
export async function recordEvents(
  tx: Transaction,
  tenantId: string,
  actor: string,
  events: NewEvent[],
): Promise<void> {
  // An import records an event for each tool. Prisma's `createMany` would spend 0.2 ms of the event loop on each.
  for (let start = 0; start < events.length; start += ROWS_PER_PART) {
    const some = events.slice(start, start + ROWS_PER_PART);
    await tx.$executeRaw`
      INSERT INTO packed_unsealed_events (tenant_id, actor, type, resource_id, data)
      SELECT ${tenantId}, ${actor}, * FROM unnest(
        ${some.map(({ type }) => type)}::text[], ${some.map(({ id }) => id)}::text[],
        ${some.map(({ id, data }) => stringifyJson({ id, ...data }))}::text[]
      )`;
  }
}
