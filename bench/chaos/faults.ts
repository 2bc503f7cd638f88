import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster, Roles, ServerProcess } from '../../test/support/cluster.js';
import type { PostgresServer } from '../../test/support/postgres.js';
import type { Random } from './random.js';

/** Two API and two worker processes. The first API process also works, so that some calls start eagerly. */
export const PROCESSES: Roles[] = ['api,worker', 'api', 'worker', 'worker'];
export const LEASE_SECONDS = 3;

export interface Fault {
  name: string;
  /** Two faults may overlap only if their victims differ. */
  victim: string;
  interruptsWork: boolean;
  /** Does the harm, and resolves when the victim is back. */
  inflict(): Promise<void>;
}

/** Deals every kind of fault once, in a random order, before any comes again. */
export function planFaults(
  count: number,
  cluster: Cluster,
  postgres: PostgresServer,
  random: Random,
): Fault[] {
  const planned: Fault[] = [];
  while (planned.length < count) planned.push(...random.shuffle(oneOfEach(cluster, postgres, random)));
  return planned.slice(0, count);
}

function oneOfEach(cluster: Cluster, postgres: PostgresServer, random: Random): Fault[] {
  const outage = (stop: () => Promise<unknown>, start: () => Promise<void>): Fault['inflict'] => {
    const downMs = random.between(0, 1500);
    return async () => {
      await stop();
      await sleep(downMs);
      await start();
    };
  };

  function toProcess(
    verb: string,
    among: number[],
    harm: (server: ServerProcess) => Fault['inflict'],
  ): Fault {
    const index = random.pick(among);
    const victim = `process ${index + 1} (${PROCESSES[index]})`;
    const inflict = harm(cluster.processes[index] as ServerProcess);
    return { name: `${verb} ${victim}`, victim, interruptsWork: PROCESSES[index] !== 'api', inflict };
  }

  const kill = (server: ServerProcess): Fault['inflict'] =>
    outage(
      () => server.kill(),
      () => supervise(server),
    );
  const drain = (server: ServerProcess): Fault['inflict'] =>
    outage(
      () => server.terminate(),
      () => supervise(server),
    );
  const pause = (server: ServerProcess): Fault['inflict'] => {
    const pausedMs = random.between(500, 2000) * LEASE_SECONDS;
    return async () => {
      server.pause();
      await sleep(pausedMs);
      server.resume();
    };
  };
  const toPostgres = (verb: string, stop: () => Promise<void>): Fault => ({
    name: `${verb} Postgres`,
    victim: 'Postgres',
    interruptsWork: true,
    inflict: outage(stop, () => postgres.start()),
  });

  const faults = [
    toProcess('kill', [0, 1], kill),
    toProcess('kill', [2, 3], kill),
    toProcess('pause', [0, 1], pause),
    toProcess('pause', [2, 3], pause),
    { ...toProcess('drain', [0, 1, 2, 3], drain), interruptsWork: false },
    toPostgres('restart', () => postgres.stop()),
    toPostgres('crash', () => postgres.crash()),
  ];
  const { redis } = cluster;
  if (!redis) return faults;
  const toRedis = { victim: 'Redis', interruptsWork: false };
  const restart = outage(
    () => redis.stop(),
    () => redis.start(),
  );
  return [
    ...faults,
    { ...toRedis, name: 'stop Redis', inflict: restart },
    { ...toRedis, name: 'empty Redis', inflict: () => redis.flush() },
  ];
}

/** A server that cannot reach Postgres as it starts exits, and is started again, as its supervisor would. */
async function supervise(server: ServerProcess, startsLeft = 10): Promise<void> {
  try {
    await server.start();
  } catch (error) {
    if (startsLeft === 0) throw error;
    await sleep(500);
    await supervise(server, startsLeft - 1);
  }
}
