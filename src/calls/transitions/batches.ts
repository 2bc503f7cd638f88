// A batch finishes once, in the statement that ends its last call.

import type { StatementRunner } from '../../db/database.js';
import { recordBatchEventsOf } from './events.js';

/**
 * Part of each transition that can end calls. Two statements that end a batch's last two calls at the same moment
 * each see the other's call as open. So a batch that stays open is marked, and a sweep looks at it again.
 */
export const FINISH_THEIR_BATCHES = `
  touched AS (
    UPDATE batches b SET finished_at = CASE WHEN NOT ended.leaves_open THEN clock_timestamp() END,
      needs_check = nullif(ended.leaves_open, false)
    FROM (
      SELECT batch_id, (
        SELECT true FROM calls WHERE batch_id = own.batch_id AND (finished_at IS NULL AND id <> ALL(own.ids)) IS TRUE LIMIT 1
      ) IS NOT NULL AS leaves_open
      FROM (
        SELECT batch_id, array_agg(id) AS ids FROM moved
        WHERE batch_id IS NOT NULL AND finished_at IS NOT NULL GROUP BY batch_id
      ) own ORDER BY batch_id OFFSET 0
    ) ended
    WHERE b.id = ANY(ARRAY[ended.batch_id]) AND (b.finished_at IS NULL) IS TRUE
    RETURNING b.id, b.tenant_id, b.finished_at
  ), finished AS (
    SELECT * FROM touched WHERE finished_at IS NOT NULL
  )`;

const FINISH_BATCHES = {
  name: 'finish_batches',
  text: `
    WITH finished AS (
      UPDATE batches b SET finished_at = clock_timestamp(), needs_check = NULL
      WHERE id = ANY($1) AND finished_at IS NULL AND (
        SELECT true FROM calls WHERE batch_id = b.id AND (finished_at IS NULL) IS TRUE LIMIT 1
      ) IS NULL
      RETURNING id, tenant_id
    )
    ${recordBatchEventsOf('finished')}`,
};

/** Finishes those of these batches that have no open call, and are not finished yet. */
export async function finishBatches(runner: StatementRunner, ids: string[]): Promise<void> {
  await runner.run(FINISH_BATCHES, [ids]);
}

const CHECKS_PER_ROUND = 500;

const FIND_MARK = { name: 'find_batch_mark', text: 'SELECT FROM batches WHERE needs_check LIMIT 1' };

/** It spares an idle sweep the transaction of `checkMarkedBatches`. */
export async function hasMarkedBatches(runner: StatementRunner): Promise<boolean> {
  return (await runner.run(FIND_MARK)).length > 0;
}

const TAKE_MARKS = {
  name: 'take_batch_marks',
  text: `
    UPDATE batches SET needs_check = NULL WHERE id = ANY(ARRAY(
      SELECT id FROM batches WHERE needs_check LIMIT ${CHECKS_PER_ROUND} FOR NO KEY UPDATE SKIP LOCKED
    )) RETURNING id`,
};

/**
 * Looks again at marked batches, in a transaction. The second statement begins once their rows are locked, so it
 * sees every call that has ended, and one that ends later marks its batch anew. It says whether there may be more.
 */
export async function checkMarkedBatches(transaction: StatementRunner): Promise<boolean> {
  const ids = (await transaction.run<{ id: string }>(TAKE_MARKS)).map(({ id }) => id);
  if (ids.length > 0) await finishBatches(transaction, ids);
  return ids.length === CHECKS_PER_ROUND;
}
