import { compare, load } from '../load.js';
import { atMost, printFigures } from '../report.js';
import { calling, echoArguments, echoTenant, SLOW_MS, type Stage, startToolbooth } from '../stage.js';

export const about = `One tenant's calls while another has 10,000 slow ones (${SLOW_MS} ms) queued`;

const QUEUED = 10_000;
/** Enough for the backlog to stay above that while the queue is being measured. */
const SUBMITTED = 16_000;
const BATCH = 100;

export async function run(stage: Stage): Promise<void> {
  for (const eager of [true, false]) {
    const cluster = await startToolbooth(stage, { eager });
    const [busy, quiet] = [await echoTenant(stage, cluster), await echoTenant(stage, cluster)];
    const subject = calling('Idle', quiet);
    const [idle] = await compare([subject], 1, { ...stage.pace, rounds: 1 });

    const calls = Array.from({ length: BATCH }, (_, n) => ({
      type: 'tool_use',
      id: `t${n}`,
      name: 'slow',
      input: echoArguments(n),
    }));
    for (let sent = 0; sent < SUBMITTED; sent += BATCH)
      await busy.agent.post('/v1/batches', { format: 'anthropic', calls }).expect(201);
    const loaded = await load(subject, 1, Math.min(stage.pace.seconds, 3));
    const [{ left }] = await cluster.sql(`SELECT count(*)::int AS left FROM calls WHERE status = 'queued'`);
    if (left < QUEUED) throw new Error(`Only ${left} calls were still queued at the end.`);

    const mode = eager ? 'Eager start' : 'Through BullMQ';
    printFigures(mode, [subject, { ...subject, name: `Beside ${left} queued` }], [idle, loaded]);
    atMost('p99 / (3 × idle p99 + one slow call)', loaded.p99 / (3 * idle.p99 + SLOW_MS), 1);
    await cluster.stop();
  }
}
