import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import {
  createDatabase,
  eventually,
  fastScratchFolder,
  freePort,
  runCli,
  ServerProcess,
  type Settings,
  sql,
  startCli,
  startTarget,
} from '../support/index.js';
import { serveFrom, tenantAt } from './embedded-server.js';

const folder = fastScratchFolder();
const original = join(folder, 'original');
const file = join(folder, 'live.backup');
const target = await startTarget();
const inFolder = (dataDir: string) => ({ env: { TOOLBOOTH_DATA_DIR: dataDir } });
const outside = async (): Promise<Settings> => ({
  DATABASE_URL: await createDatabase(),
  TOOLBOOTH_MASTER_KEY_FILE: join(original, 'master.key'),
});
let saved: Parameters<typeof tenantAt>[1];
let held: { id: string };
let queued: { id: string };

// With no worker, an allowed call stays queued.
beforeAll(async () => {
  const server = await serveFrom(original, { TOOLBOOTH_ROLES: 'api' });
  const { t } = server;
  saved = server.saved;
  await t.secret('STRIPE', 'sk_live_restored');
  await t.httpTool('refund', target, {
    require_approval: true,
    call: { auth: { type: 'bearer', secret: 'STRIPE' } },
  });
  await t.httpTool('ship', target);
  held = (
    await t.agent.post('/v1/calls', '{"tool":"refund","arguments":{"n":9007199254740995,"s":"é\\u0000"}}')
  ).body;
  queued = await t.agent.call('ship', {}, { wait: 0 });
  expect(await runCli(['backup', file], inFolder(original))).toMatchObject({ code: 0 });
  await server.child.kill('SIGTERM');
});

test('a backup of a running server restores its keys, secrets and held calls, and runs nothing twice', async () => {
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const copy = join(folder, 'copy');
  const restored = await runCli(['restore', file], inFolder(copy));
  expect(restored).toMatchObject({ code: 0, stderr: expect.stringMatching(/outcome_unknown: 1\b/) });

  const { t, child } = await serveFrom(copy);
  await t.reviewer.approve(held);
  expect(await t.agent.waitFor(held)).toMatchObject({ status: 'completed' });
  expect(await t.agent.waitFor(queued)).toMatchObject({ status: 'outcome_unknown' });
  expect(target.requests.map(({ path, text, headers }) => [path, text, headers.authorization])).toEqual([
    ['/refund', '{"n":9007199254740995,"s":"é\\u0000"}', 'Bearer sk_live_restored'],
  ]);
  await t.reviewer.post(`/v1/calls/${queued.id}/resolve`, { result: 'shipped' }).expect(200);
  await child.kill('SIGTERM');

  expect((await runCli(['restore', file], inFolder(copy))).stderr).toMatch(/a restore replaces nothing/);
});

test('a stopped server moves to an outside database, where its queued call runs', async () => {
  const move = join(folder, 'move.backup');
  await runCli(['backup', '--without-keys', move], inFolder(original));
  expect(readFileSync(move, 'latin1')).not.toContain(
    readFileSync(join(original, 'master.key'), 'utf8').trim(),
  );
  const env = await outside();
  expect(await runCli(['restore', '--resume', move], { env })).toMatchObject({ code: 0 });

  const server = new ServerProcess({
    ...env,
    PORT: String(await freePort()),
    TOOLBOOTH_EGRESS_ALLOW: '127.0.0.1',
  });
  await server.start();
  const t = tenantAt(server.url, saved);
  expect(await t.agent.waitFor(queued)).toMatchObject({ status: 'completed' });
  expect(target.requestsTo('/ship')).toHaveLength(1);
  expect(await t.agent.read(`/v1/calls/${held.id}`)).toMatchObject({ status: 'pending_approval' });
});

test('a backup that is cut short, foreign, too new or under another key writes nothing', async () => {
  const env = await outside();
  const whole = readFileSync(file, 'latin1');
  const refusalOf = async (content: string, settings = env) => {
    writeFileSync(join(folder, 'bad.backup'), content, 'latin1');
    const { code, stderr } = await runCli(['restore', join(folder, 'bad.backup')], { env: settings });
    expect(code).toBe(1);
    return stderr;
  };
  expect(await refusalOf(whole.slice(0, -200))).toMatch(/pg_restore failed, and nothing was kept/);
  expect(await refusalOf('PGDMP')).toMatch(/not a file that "toolbooth backup" wrote/);
  expect(await refusalOf(whole.replace('"files":', '"files"'))).toMatch(/first line is damaged/);
  expect(await refusalOf(whole.replace('0001_', '9999_'))).toMatch(/newer than this program/);
  const otherKey = {
    DATABASE_URL: env.DATABASE_URL,
    TOOLBOOTH_MASTER_KEY: randomBytes(32).toString('base64'),
  };
  expect(await refusalOf(whole, otherKey)).toMatch(/TOOLBOOTH_MASTER_KEY does not open this backup/);
  expect(await sql(String(env.DATABASE_URL), `SELECT FROM pg_tables WHERE schemaname = 'public'`)).toEqual(
    [],
  );
});

test('a database is not served while its restore is under way, or after that was killed', async () => {
  const env = { ...(await outside()), PORT: '0' };
  const restoring = startCli(['restore', '-'], { env });
  restoring.process.stdin.write(readFileSync(file).subarray(0, -200));
  await eventually(() => sql(env.DATABASE_URL, 'TABLE unfinished_restore'));
  const refusal = { code: 1, stderr: expect.stringMatching(/under way, or was interrupted/) };
  expect(await runCli(['serve'], { env })).toMatchObject(refusal);
  await restoring.kill();
  expect(await runCli(['serve'], { env })).toMatchObject(refusal);
});

test("a restore keeps a folder's other master key", async () => {
  const keyFile = join(fastScratchFolder(), 'master.key');
  const key = randomBytes(32).toString('base64');
  writeFileSync(keyFile, key);
  const { stderr } = await runCli(['restore', file], inFolder(dirname(keyFile)));
  expect(stderr).toMatch(/holds another master key/);
  expect(readFileSync(keyFile, 'utf8')).toBe(key);
});

test('a backup says that it lacks a master key that comes from a setting', async () => {
  const env = { TOOLBOOTH_DATA_DIR: original, TOOLBOOTH_MASTER_KEY_FILE: join(original, 'master.key') };
  const { stdout, stderr } = await runCli(['backup', '-'], { env });
  expect(stderr).toMatch(/does not hold the master key/);
  expect(stdout).not.toContain('master.key');
});

test('a backup replaces no file, and makes no database where there is none', async () => {
  expect((await runCli(['backup', file], inFolder(original))).stderr).toMatch(
    /exists, and a backup replaces nothing/,
  );
  const nowhere = join(folder, 'nowhere');
  expect((await runCli(['backup', '-'], inFolder(nowhere))).stderr).toMatch(/There is no database in/);
  expect(existsSync(nowhere)).toBe(false);
});
