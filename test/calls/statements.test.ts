// Which requests share a statement is a matter of timing, so these tests put the statements together themselves.
import { pino } from 'pino';
import { describe, expect, test, vi } from 'vitest';
import { EventLog } from '../../src/audit/event-log.js';
import { BatchReader } from '../../src/calls/batches/reader.js';
import { UnclaimedCalls } from '../../src/calls/run/unclaimed.js';
import * as approval from '../../src/calls/transitions/approval.js';
import { checkMarkedBatches } from '../../src/calls/transitions/batches.js';
import * as claims from '../../src/calls/transitions/claims.js';
import * as endings from '../../src/calls/transitions/endings.js';
import { insertCalls, type NewCall, type Submission } from '../../src/calls/transitions/insert.js';
import * as running from '../../src/calls/transitions/running.js';
import { runTransition, Transitions } from '../../src/calls/transitions/transition.js';
import { Database } from '../../src/db/database.js';
import { migrate } from '../../src/db/migrate.js';
import { Vault } from '../../src/db/vault.js';
import { newId } from '../../src/runtime/ids.js';
import { createDatabase, eventually, onCleanup, sql, times } from '../support/index.js';

const url = await createDatabase();
await migrate(url);
const db = new Database(url, pino({ enabled: false }));
onCleanup(() => db.close());

async function newTenant(): Promise<string> {
  const id = newId('ten');
  await sql(url, 'INSERT INTO tenants (id, name, config_version) VALUES ($1, $1, 2)', [id]);
  return id;
}

/** A submission for a call of each tool, with a slot held for it. */
function submission(tenant_id: string, tools: string[], fields: Partial<Submission> = {}): Submission {
  const common = { tenant_id, subject: 'agent', config_version: fields.config_version ?? 2 };
  const calls = tools.map(
    (tool): NewCall => ({
      ...common,
      ...{ id: newId('call'), tool, tool_version: 1, arguments: '{}', arguments_hash: 'abcd', salt: 'salt' },
      ...{ status: 'queued', due_in: 0, window: { tenant: 3, tool: 2 }, eager_lease: 60, detail: {} },
      ...{ by_model: false, depth: 0, cached: false, repeatable: false, sent: false },
      batch_id: fields.batch?.id,
    }),
  );
  return { ...common, id: fields.batch?.id ?? calls[0].id, calls, size: 0, ...fields };
}

const batch = () => ({
  batch: {
    id: newId('batch'),
    user_id: null,
    session_id: null,
    format: 'anthropic',
    requests: '[]',
    metadata: null,
  },
});

const admit = async (...submissions: Submission[]) =>
  (await insertCalls(db, submissions)).map((calls) => calls?.map(({ status }) => status));

async function runningCalls(count: number) {
  const tenant_id = await newTenant();
  const all = submission(tenant_id, Array(count).fill('act'));
  for (const call of all.calls) call.window = { tenant: count, tool: count };
  await admit(all);
  return all.calls.map(({ id }) => ({ id, tenant_id, actor: 'system', lease: 1, lease_seconds: 60 }));
}

const eventsOf = async (id: string) =>
  (await sql(url, 'SELECT type FROM unsealed_events WHERE resource_id = $1 ORDER BY id', [id])).map(
    ({ type }) => type,
  );

describe("a transition's plan walks its input, and finds each call by its id", () => {
  const transitions = [approval, claims, endings, running]
    .flatMap((module) => Object.values(module))
    .filter((value) => value.statement);

  async function ways(): Promise<string[]> {
    const found: string[] = [];
    for (const { statement, rows } of transitions) {
      const nulls = rows.values([]).map(() => 'NULL');
      const run = (runner, text: string) => runner.run({ text });
      const explained = await db.atomically('', async (runner) => {
        await run(runner, `PREPARE explained AS ${statement.text}`);
        const [row] = await run(runner, `EXPLAIN (FORMAT JSON) EXECUTE explained(${nulls})`);
        await run(runner, 'DEALLOCATE explained');
        return row['QUERY PLAN'][0].Plan;
      });
      const outer = (node) => node.Plans.find((child) => child['Parent Relationship'] === 'Outer');
      const join = outer(explained.Plans.find((node) => node['Subplan Name'] === 'CTE moved'));
      const inner = join.Plans.find((child) => child['Parent Relationship'] === 'Inner');
      found.push(`${join['Node Type']} of ${outer(join)['Node Type']} and ${inner['Index Name']}`);
    }
    return [...new Set(found)];
  }

  test.each([
    ['a new table', 0, false],
    ['an empty table that was analysed', 0, true],
    ['one call', 1, true],
    ['twenty calls', 19, true],
  ])('with %s', async (_name, calls, analysed) => {
    if (calls > 0) await runningCalls(calls);
    if (analysed) await sql(url, 'VACUUM ANALYZE calls');
    expect(await ways()).toEqual(['Nested Loop of Subquery Scan and calls_pkey']);
  });
});

describe('a transition', () => {
  test('locks its calls in the order of their ids, and judges each as its last holder left it', async () => {
    const [first, second, third] = await runningCalls(3);
    const done = (call) => ({ ...call, status: 'completed', result: JSON.stringify(call.id) });
    const { finishing } = await db.atomically('', async (runner) => {
      await runTransition(runner, running.RENEW, [first]);
      const finishing = db.atomically('', (other) =>
        runTransition(other, endings.FINISH, [third, second, first].map(done)),
      );
      const waiters = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
      await eventually(async () => expect(await sql(url, waiters)).toHaveLength(1));
      await runTransition(runner, running.RETRY, [{ ...second, delay: 0, sent: false }]);
      await runTransition(runner, running.RENEW, [third]);
      return { finishing };
    });

    expect((await finishing).map((call) => call?.status)).toEqual(['completed', undefined, 'completed']);
    const stored = await sql(url, 'SELECT result FROM calls WHERE tenant_id = $1 ORDER BY id', [
      first.tenant_id,
    ]);
    expect(stored.map(({ result }) => JSON.parse(result))).toEqual([first.id, null, third.id]);
    expect(await eventsOf(first.id)).toEqual(['call.queued', 'call.running', 'call.completed']);
    expect(await eventsOf(second.id)).toEqual(['call.queued', 'call.running', 'call.queued']);
  });

  test.each([
    ['text with NUL', { progress: '\0' }],
    ['a number too large for its column', { lease: 2 ** 31 }],
    ['a time that is no number', { lease_seconds: Number.NaN }],
  ])('fails only the input that has %s', async (_name, fault) => {
    const [before, bad, after] = await runningCalls(3);
    const transitions = new Transitions(db);
    const outcomes = await Promise.allSettled(
      [before, { ...bad, ...fault }, after].map((input) => transitions.apply(running.RENEW, input)),
    );
    expect(outcomes).toMatchObject([
      { value: { id: before.id } },
      { status: 'rejected' },
      { value: { id: after.id } },
    ]);
  });

  test("leaves another tenant's call alone", async () => {
    const [call] = await runningCalls(1);
    const foreign = { ...call, tenant_id: await newTenant() };
    expect(await runTransition(db, running.RENEW, [foreign])).toEqual([undefined]);
  });
});

test("two statements that each see the other's call as open leave their batch to the sweep, which finishes it once", async () => {
  const tenant_id = await newTenant();
  const turn = submission(tenant_id, ['a', 'a'], batch());
  await admit(turn);
  const [first, second] = turn.calls.map(({ id }) => ({
    id,
    tenant_id,
    actor: 'system',
    lease: 1,
    status: 'completed',
    result: '1',
  }));
  const { later } = await db.atomically(tenant_id, async (runner) => {
    await runTransition(runner, endings.FINISH, [first]);
    const later = db.atomically(tenant_id, (other) => runTransition(other, endings.FINISH, [second]));
    const waiters = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
    await eventually(async () => expect(await sql(url, waiters)).toHaveLength(1));
    return { later };
  });
  await later;
  expect(await eventsOf(turn.id)).toEqual([]);
  for (let sweep = 0; sweep < 2; sweep++) await db.atomically(tenant_id, checkMarkedBatches);
  expect(await eventsOf(turn.id)).toEqual(['batch.finished']);
});

describe('one admitting statement', () => {
  test("keeps each tenant and each of its tools within their own windows, and a tool's calls in order", async () => {
    const [one, other] = [await newTenant(), await newTenant()];
    await admit(submission(one, ['a']));
    expect(
      await admit(submission(one, ['a']), submission(other, ['a', 'a', 'a']), submission(one, ['b', 'c'])),
    ).toEqual([['running'], ['running', 'running', 'queued'], ['running', 'queued']]);
    await sql(url, `DELETE FROM calls WHERE tenant_id = $1 AND status = 'running'`, [other]);
    expect(await admit(submission(other, ['a', 'b']))).toEqual([['queued', 'running']]);
  });

  test('refuses stale submissions and taken keys, stores nothing of them, and admits the rest', async () => {
    const [one, other] = [await newTenant(), await newTenant()];
    const keyed = (key: string) => ({ idempotency: { key, fingerprint: 'request' } });
    const submissions = [
      submission(one, ['a'], { config_version: 1 }),
      submission(one, ['a'], { config_version: 1, ...keyed('stale'), ...batch() }),
      submission(one, [], { config_version: 1, ...batch() }),
      submission(one, [], batch()),
      submission(one, ['a'], keyed('stale')),
      submission(other, ['a'], keyed('stale')),
    ];
    expect(await admit(...submissions)).toEqual([
      undefined,
      undefined,
      undefined,
      [],
      ['running'],
      ['running'],
    ]);
    const twins = await admit(submission(one, ['b'], keyed('twin')), submission(one, ['b'], keyed('twin')));
    expect(twins.filter(Boolean)).toHaveLength(1);
    expect(await admit(submission(one, ['a', 'b'], { ...keyed('twin'), ...batch() }))).toEqual([undefined]);

    const count = async (table: string) =>
      (await sql(url, `SELECT FROM ${table} WHERE tenant_id = $1`, [one])).length;
    // Each call has two events, and the empty batch finished as it was stored.
    const tables = ['calls', 'batches', 'idempotency_keys', 'unsealed_events'];
    expect(await Promise.all(tables.map(count))).toEqual([2, 1, 2, 5]);
  });
});

test('idle waits on batches, idle claims and event streams share their reads', async () => {
  const id = await newTenant();
  const [batches, unclaimed] = [new BatchReader(db), new UnclaimedCalls(db)];
  const log = new EventLog(db, new Vault([Buffer.alloc(32)]));
  const search = {
    holder: 'agent',
    answerer: 'caller',
    tools: null,
    except_tools: [],
    user_ids: null,
    max: 1,
  };
  await log.seal();
  const run = vi.spyOn(db, 'run');
  const reads = {
    batch: (n) => expect(batches.visible({ tenant: { id } }, `batch_${n}`)).rejects.toThrow(/batch_/),
    claim: () => unclaimed.find(id, search),
    head: () => log.nextHead(id),
    events: () => log.between(id, 0, 200),
  };
  for (const [name, read] of Object.entries(reads)) {
    run.mockClear();
    await times(200, read);
    expect(run.mock.calls.length, name).toBeOneOf([1, 2, 3]);
  }
  run.mockRestore();
});

test('a list by any index finds each call once, whether it is in the window or not', async () => {
  const tenant_id = await newTenant();
  const turn = submission(tenant_id, ['a', 'a', 'a']);
  const owner = { user_id: 'ann', session_id: newId('sess') };
  for (const call of turn.calls) Object.assign(call, owner);
  expect(await admit(turn)).toEqual([['running', 'running', 'queued']]);
  const newestFirst = turn.calls.map(({ id }) => ({ id })).reverse();
  const filters = { ...owner, tool: 'a', subject: 'agent', status: { in: ['queued', 'running'] } };
  for (const [column, value] of Object.entries(filters)) {
    const where = { tenant_id, [column]: value };
    const listed = await db.prisma.listedCall.findMany({
      where,
      select: { id: true },
      orderBy: { id: 'desc' },
    });
    expect(listed, column).toEqual(newestFirst);
  }
});
