// Whether a held call repeats another. It is worked out for each reading, since the other may be rejected meanwhile.
import { type Caller, maySee, type Owned } from '../access/caller.js';
import type { CallRow } from '../calls/call-row.js';
import { CLOCK_SKEW_MS } from '../calls/read/list.js';
import type { Database } from '../db/database.js';
import { firstIdAt } from '../runtime/ids.js';

const DAY_MS = 86_400_000;
/** How many of a user's latest calls are looked at, or of a tool's if there is no user. An index would slow every call. */
const LOOK_BACK = 1000;
/** Larger arguments are compared as text, and only with the latest few of their size. */
const SMALL_BYTES = 8192;
const LARGE_COMPARED = 4;

/** `jsonb` puts the keys in one order. It cannot hold every escape or exponent, so such text is taken as it is. */
const likeness = (text: string): string => `sha256(convert_to(
  CASE WHEN octet_length(${text}) <= ${SMALL_BYTES} AND ${text} !~ '\\\\u|[0-9][eE][-+]?[0-9]{4}'
    THEN ${text}::jsonb::text ELSE ${text} END, 'UTF8'))`;

const latest = (which: string): string => `(
  SELECT id, tool, user_id, subject, session_id, arguments, created_at,
    (finished_at IS NULL OR sent) AND fact_of IS NULL AND erased_at IS NULL AS counts
  FROM listed_calls WHERE tenant_id = $1 AND ${which} AND id >= $3 ORDER BY id DESC LIMIT ${LOOK_BACK}
)`;

const FIND_DUPLICATES = {
  name: 'find_duplicates',
  text: `
    WITH held AS MATERIALIZED (
      SELECT id, tool, user_id, octet_length(arguments) AS bytes, ${likeness('arguments')} AS likeness
      FROM calls WHERE id = ANY ($2::text[])
    ), recent AS (
      SELECT call.* FROM (SELECT DISTINCT user_id FROM held WHERE user_id IS NOT NULL) wanted,
        LATERAL ${latest('user_id = wanted.user_id')} call
      UNION ALL
      SELECT call.* FROM (SELECT DISTINCT tool FROM held WHERE user_id IS NULL) wanted,
        LATERAL ${latest('tool = wanted.tool')} call WHERE call.user_id IS NULL
    ), rivals AS (
      SELECT *, row_number() OVER (PARTITION BY tool, user_id, octet_length(arguments) ORDER BY id DESC) AS nth
      FROM recent WHERE counts AND created_at > statement_timestamp() - interval '1 day'
        AND (tool, octet_length(arguments)) IN (SELECT tool, bytes FROM held)
    ), compared AS (
      SELECT id, tool, user_id, subject, session_id, ${likeness('arguments')} AS likeness
      FROM rivals WHERE octet_length(arguments) <= ${SMALL_BYTES} OR nth <= ${LARGE_COMPARED}
    ), latest_two AS MATERIALIZED (
      SELECT * FROM (
        SELECT *, row_number() OVER (PARTITION BY tool, user_id, likeness ORDER BY id DESC) AS nth FROM compared
      ) numbered WHERE nth <= 2
    )
    SELECT DISTINCT ON (held.id) held.id AS held_id, other.id, other.subject, other.user_id, other.session_id
    FROM held JOIN latest_two other USING (tool, likeness)
    WHERE other.id <> held.id AND other.user_id IS NOT DISTINCT FROM held.user_id
    ORDER BY held.id, other.id DESC`,
};

/** For each of these calls that is still held and has one: the id of its duplicate. */
export async function findDuplicates(
  db: Database,
  caller: Caller,
  calls: CallRow[],
): Promise<Map<string, string>> {
  const found = await duplicatesOf(db, caller.tenant.id, calls);
  return new Map(found.filter((other) => maySee(caller, other)).map(({ held_id, id }) => [held_id, id]));
}

/** The same among all of the tenant's calls, whoever may see them. */
export async function duplicatesOf(
  db: Database,
  tenantId: string,
  calls: CallRow[],
): Promise<(Owned & { held_id: string; id: string })[]> {
  const ids = calls.filter(({ status }) => status === 'pending_approval').map(({ id }) => id);
  if (ids.length === 0) return [];
  const oldest = firstIdAt('call', Date.now() - DAY_MS - CLOCK_SKEW_MS);
  return db.run(FIND_DUPLICATES, [tenantId, ids, oldest]);
}
