// A restore takes several commits. Served before the last, a database would run calls that may have run already,
// so a table marks it from the first to the last.
import type pg from 'pg';

const MARK = 'unfinished_restore';

export async function markRestoreBegun(client: pg.Client): Promise<void> {
  await client.query(`CREATE TABLE ${MARK} ()`);
}

export async function markRestoreEnded(client: pg.Client): Promise<void> {
  await client.query(`DROP TABLE ${MARK}`);
}

export async function refuseUnfinishedRestore(client: pg.Client): Promise<void> {
  const { rowCount } = await client.query('SELECT WHERE to_regclass($1) IS NOT NULL', [MARK]);
  if (rowCount === 0) return;
  throw new Error(
    'A restore into this database is under way, or was interrupted. ' +
      'Let it finish, or restore again into a new data folder or an empty database.',
  );
}
