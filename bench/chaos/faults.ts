import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster, Roles, ServerProcess } from '../../test/support/cluster.js';
import { type PostgresServer, sql } from '../../test/support/postgres.js';
import type { Link, Network } from '../../test/support/proxy.js';
import { type Incidents, pauseAndResume } from './incident.js';
import { makeNoise, type Noise } from './noisy-tenant.js';
import type { Random } from './random.js';

/** Two API and two worker processes. The first API process also works, so that some calls start eagerly. */
export const PROCESSES: Roles[] = ['api,worker', 'api', 'worker', 'worker'];
export const LEASE_SECONDS = 3;
/** With Redis. There are two fewer without. */
export const KINDS_OF_FAULT = 15;
const SILENCE_PATIENCE_MS = 30_000;

export interface Fault {
  name: string;
  /** Two faults may overlap only if their victims differ. */
  victim: string;
  interruptsWork: boolean;
  /** It harms no call, and yet belongs in a spell of the faults that may. */
  amidHarm?: true;
  /** Does the harm, and resolves when the victim is back. */
  inflict(): Promise<unknown>;
}

export interface Victims {
  cluster: Cluster;
  postgres: PostgresServer;
  /** Between the processes and Postgres. */
  network: Network;
  noise: Noise;
  incidents: Incidents;
}

/**
 * Deals every kind of fault once, in a random order, before any comes again. Those that may not harm a call get a spell
 * of their own, since beside the others any harm would be excused.
 */
export function planSpells(count: number, victims: Victims, random: Random): Fault[][] {
  const spells: Fault[][] = [];
  for (let left = count; left > 0; ) {
    const dealt = random.shuffle(oneOfEach(victims, random)).slice(0, left);
    left -= dealt.length;
    for (const harmful of [false, true])
      spells.push(dealt.filter((fault) => (fault.amidHarm ?? fault.interruptsWork) === harmful));
  }
  return spells.filter((spell) => spell.length > 0);
}

function oneOfEach({ cluster, postgres, network, noise, incidents }: Victims, random: Random): Fault[] {
  const outage = (
    stop: () => Promise<unknown>,
    start: () => Promise<void>,
    [leastMs, mostMs] = [0, 1500],
  ): Fault['inflict'] => {
    const downMs = random.between(leastMs, mostMs);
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

  const setReadOnly = async (value: 'on' | 'off'): Promise<void> => {
    await sql(postgres.url, `ALTER SYSTEM SET default_transaction_read_only = ${value}`);
    await sql(postgres.url, 'SELECT pg_reload_conf()');
  };
  /** It lasts until the processes have closed every connection that went silent. */
  const silence = (what: string, choose: (links: Link[]) => Link[]): Fault => ({
    name: `silence ${what}`,
    victim: what,
    interruptsWork: true,
    async inflict() {
      const links = choose([...network.links]);
      for (const link of links) link.silence();
      const late = sleep(SILENCE_PATIENCE_MS, 'late', { ref: false });
      if ((await Promise.race([Promise.all(links.map((link) => link.closed)), late])) === 'late') {
        const kept = links.filter((link) => network.links.has(link)).map(({ greeting }) => greeting);
        throw new Error(`A process has kept a silent connection. It began with ${JSON.stringify(kept)}.`);
      }
    },
  });
  const incident = (): Fault => {
    const [tenant, ms] = [random.pick(incidents.tenants), random.between(1000, 3000)];
    return {
      name: "pause a tenant's calls",
      victim: 'a tenant',
      interruptsWork: false,
      inflict: () => pauseAndResume(incidents, tenant, ms),
    };
  };
  const chosen = random.between(0, 1000);

  const faults = [
    toProcess('kill', [0, 1], kill),
    toProcess('kill', [2, 3], kill),
    toProcess('pause', [0, 1], pause),
    toProcess('pause', [2, 3], pause),
    { ...toProcess('drain', [0, 1, 2, 3], drain), interruptsWork: false },
    toPostgres('restart', () => postgres.stop()),
    toPostgres('crash', () => postgres.crash()),
    {
      name: 'make Postgres read-only',
      victim: 'Postgres',
      interruptsWork: true,
      inflict: outage(
        () => setReadOnly('on'),
        () => setReadOnly('off'),
        [500, 1500 * LEASE_SECONDS],
      ),
    },
    silence('one connection', (links) => links.splice(chosen % links.length, 1)),
    silence('all connections', (links) => links),
    {
      name: 'a noisy tenant',
      victim: 'the noisy tenant',
      interruptsWork: false,
      inflict: () => makeNoise(noise),
    },
    incident(),
    { ...incident(), amidHarm: true as const },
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
async function supervise(server: ServerProcess, startsLeft = 30): Promise<void> {
  try {
    await server.start();
  } catch (error) {
    if (startsLeft === 0) throw error;
    await sleep(500);
    await supervise(server, startsLeft - 1);
  }
}
