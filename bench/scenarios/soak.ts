import { load } from '../load.js';
import { atMost, printTable } from '../report.js';
import { calling, echoTenant, memoryMiB, type Stage, startToolbooth } from '../stage.js';

export const about = 'Ten minutes of load from 64 clients';

const MINUTES = 10;

export async function run(stage: Stage): Promise<void> {
  const cluster = await startToolbooth(stage);
  const subject = calling('Calls', await echoTenant(stage, cluster));
  const minutes: { perSecond: number; p99: number; memory: number; lag: number }[] = [];
  while (minutes.length < MINUTES) {
    const { perSecond, p99 } = await load(subject, 64, 60);
    const [{ lag }] = await cluster.sql(
      'SELECT coalesce(extract(epoch FROM clock_timestamp() - min(at)), 0)::float8 AS lag FROM unsealed_events',
    );
    minutes.push({ perSecond, p99, memory: memoryMiB(cluster), lag });
  }

  printTable(
    ['Minute', 'per second', 'p99 ms', 'memory MiB', 'oldest unsealed event, s'],
    minutes.map(({ perSecond, p99, memory, lag }, index) => [String(index + 1), perSecond, p99, memory, lag]),
  );
  atMost('memory, last minute / second minute', minutes[MINUTES - 1].memory / minutes[1].memory, 1.1);
  atMost("the sealer's longest lag, s", Math.max(...minutes.map(({ lag }) => lag)), 2);
}
