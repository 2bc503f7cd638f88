import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  Child,
  createDatabase,
  REPOSITORY,
  runCli,
  scratchFolder,
  sql,
  stall,
  startCluster,
  startTarget,
} from '../support/index.js';

/** This program with one more migration, which changes the table that open calls are in. */
function buildNextVersion() {
  const root = scratchFolder();
  for (const entry of ['package.json', 'dist', 'prisma']) {
    cpSync(join(REPOSITORY, entry), join(root, entry), { recursive: true });
  }
  symlinkSync(join(REPOSITORY, 'node_modules'), join(root, 'node_modules'));
  const migration = join(root, 'prisma/migrations/9999_priorities');
  mkdirSync(migration);
  writeFileSync(join(migration, 'migration.sql'), 'ALTER TABLE calls ADD priority int NOT NULL DEFAULT 0;');
  return join(root, 'dist/cli/main.js');
}

const nextVersion = buildNextVersion();

test('held and queued calls run once across a rolling upgrade, and the old version is then refused', async () => {
  const target = await startTarget();
  const cluster = await startCluster({ processes: ['api'] });
  const t = await cluster.createTenant();
  await t.httpTool('refund', target, { require_approval: true });
  await t.httpTool('ship', target);
  const held = await t.agent.call('refund', { n: 0 });
  const queued = await Promise.all([1, 2, 3].map((n) => t.agent.call('ship', { n }, { wait: 0 })));
  expect([held, ...queued].map(({ status }) => status)).toEqual([
    'pending_approval',
    'queued',
    'queued',
    'queued',
  ]);

  const env = { ...cluster.env, PORT: '0' };
  const upgraded = new Child(process.execPath, [nextVersion, 'serve'], { env });
  const [line] = await upgraded.printed(/^.*"msg":"listening".*$/m);
  // The old process is still serving, with statements that it prepared before the migration.
  queued.push(await t.agent.call('ship', { n: 4 }, { wait: 0 }));
  await cluster.processes[0].terminate();

  await t.reviewer.at(JSON.parse(line)).approve(held);
  for (const call of [held, ...queued]) {
    expect(await t.agent.at(JSON.parse(line)).waitFor(call)).toMatchObject({
      status: 'completed',
      attempts: 1,
    });
  }
  expect(target.requests.map(({ json }) => json.n).sort()).toEqual([0, 1, 2, 3, 4]);

  const old = await runCli(['serve'], { env });
  expect(old).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/newer than this program.*9999_priorities/),
  });
});

test('an old worker goes on working after the new version has migrated, and so does its backup', async () => {
  const [cluster, target] = await Promise.all([startCluster(), startTarget()]);
  const t = await cluster.createTenant();
  await t.httpTool('refund', target, { require_approval: true });
  await t.httpTool('slow', target.on('/slow', stall));
  const refund = async () => {
    const held = await t.agent.call('refund');
    await t.reviewer.approve(held);
    expect(await t.agent.waitFor(held)).toMatchObject({ status: 'completed', attempts: 1 });
  };
  await refund();
  const running = await t.agent.call('slow', {}, { wait: 0.1 });
  const request = await target.received(1, '/slow');
  const backup = join(scratchFolder(), 'old.backup');
  expect(await runCli(['backup', backup], { env: cluster.env })).toMatchObject({ code: 0 });

  const env = { ...cluster.env, PORT: '0', TOOLBOOTH_ROLES: 'api' };
  await new Child(process.execPath, [nextVersion, 'serve'], { env }).printed(/"msg":"listening"/);
  request.reply(200, 'done');
  expect(await t.agent.waitFor(running)).toMatchObject({ status: 'completed', result: 'done' });
  await refund();

  const DATABASE_URL = await createDatabase();
  const restore = new Child(process.execPath, [nextVersion, 'restore', backup], {
    env: { ...env, DATABASE_URL },
  });
  expect(await restore.exited).toMatchObject({ code: 0 });
  expect(await sql(DATABASE_URL, 'SELECT status, priority FROM calls ORDER BY id')).toEqual([
    { status: 'completed', priority: 0 },
    { status: 'outcome_unknown', priority: 0 },
  ]);
});
