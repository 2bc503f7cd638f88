import { eventually } from '../../test/support/signals.js';
import { load, type Subject } from '../load.js';
import { atMost, printTable } from '../report.js';
import { calling, echoTenant, type Stage, startToolbooth, takingTurns } from '../stage.js';

export const about = 'The bytes that a call and a turn write to the log, and keep';

const REQUESTS = 20_000;
const TABLES = ['calls', 'packed_events', 'batches', 'idempotency_keys'];

export async function run(stage: Stage): Promise<void> {
  const call = await measure(stage, (tenant) => calling('A single call', tenant));
  const keyless = await measure(stage, (tenant) => ({
    ...calling('A call with no key', tenant),
    isKeyless: true,
  }));
  const turn = await measure(stage, (tenant) => takingTurns('A turn of one call', tenant));
  printTable(
    ['Bytes for each', 'log', 'kept', ...TABLES.flatMap((table) => [table, 'its indexes'])],
    [
      ['A single call', ...call],
      ['A call with no key', ...keyless],
      ['A turn of one call', ...turn],
    ],
  );
  atMost("a call's log, kB", call[0] / 1000, 4.9);
  atMost('what a call keeps, kB', call[1] / 1000, 2.3);
  atMost('the log of a call with no key, kB', keyless[0] / 1000, 4.9);
  atMost('what a call with no key keeps, kB', keyless[1] / 1000, 2.3);
  atMost("a turn's log, kB", turn[0] / 1000, 7.8);
  atMost('what a turn keeps, kB', turn[1] / 1000, 3.9);
}

/** On a new database. What is kept is counted as it lies, with the room that old versions of rows have left. */
async function measure(stage: Stage, subjectOf: (tenant) => Subject | Promise<Subject>): Promise<number[]> {
  const cluster = await startToolbooth(stage, { eager: true });
  const subject = await subjectOf(await echoTenant(stage, cluster));
  const read = async (): Promise<number[]> => {
    await eventually(async () => {
      if ((await cluster.sql('SELECT FROM unsealed_events LIMIT 1')).length > 0)
        throw new Error('Not sealed yet.');
    });
    const sizes = TABLES.map((table) => `pg_table_size('${table}'), pg_indexes_size('${table}')`);
    const [{ figures }] = await cluster.sql(
      `SELECT ARRAY[(SELECT count(*) FROM calls), pg_current_wal_lsn() - '0/0', ${sizes}]::float8[] AS figures`,
    );
    return figures;
  };
  const before = await read();
  for (let sent = 0; sent < REQUESTS; ) sent += (await load(subject, 64, 1)).perSecond;
  const [calls, ...grown] = (await read()).map((figure, index) => figure - before[index]);
  await cluster.stop();
  const [log, ...sizes] = grown.map((bytes) => bytes / calls);
  return [log, sizes.reduce((sum, bytes) => sum + bytes), ...sizes];
}
