import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { Vault } from '../../src/db/vault.js';
import { fastScratchFolder, runCli, startCluster, startTarget, type TestTenant } from '../support/index.js';
import { serveFrom } from './embedded-server.js';

const SIGNING_SECRET = `whsec_${randomBytes(24).toString('base64')}`;
const target = await startTarget();

async function storeSecrets(t: TestTenant) {
  await t.secret('STRIPE', 'sk_live_rotated');
  await t.httpTool('refund', target, { call: { auth: { type: 'bearer', secret: 'STRIPE' } } });
  await t.tool('hook', {
    type: 'webhook',
    webhook: { url: `${target.url}/hook`, mode: 'sync', secret: SIGNING_SECRET },
  });
}

async function expectSecretsToWork(t: TestTenant) {
  expect(await t.agent.call('refund')).toMatchObject({ status: 'completed' });
  expect(await t.agent.call('hook', { n: 1 })).toMatchObject({ status: 'completed' });
  const [refund, hook] = target.requests.slice(-2);
  expect(refund.headers.authorization).toBe('Bearer sk_live_rotated');
  expect(new Webhook(SIGNING_SECRET).verify(hook.text, hook.headers)).toEqual({ n: 1 });
}

test('after a rekey beside a running server, the old key can go, and no payload has changed', async () => {
  const cluster = await startCluster();
  const [server] = cluster.processes;
  const t = await cluster.createTenant();
  await storeSecrets(t);
  const [{ ciphertext }] = await cluster.sql('SELECT ciphertext FROM secrets');
  const quoting = await t.agent.call('refund', { note: ciphertext });
  await cluster.sql('CREATE TABLE added_later AS SELECT tenant_id, ciphertext AS config FROM secrets');

  const next = randomBytes(32);
  const NEW = next.toString('base64');
  const rekey = (keys: string) => runCli(['rekey'], { env: { ...cluster.env, TOOLBOOTH_MASTER_KEY: keys } });
  expect((await rekey(NEW)).stderr).toMatch(/holds one key. Set it to NEW,OLD/);
  expect((await rekey(`${NEW},${NEW}`)).stderr).toMatch(/No key in TOOLBOOTH_MASTER_KEY opens this database/);

  const both = `${NEW},${cluster.env.TOOLBOOTH_MASTER_KEY}`;
  await server.restart({ TOOLBOOTH_MASTER_KEY: both });
  expect((await rekey(both)).stdout).toMatch(/Encrypted 4 stored values/);
  expect((await rekey(both)).stdout).toMatch(/Encrypted 0 stored values/);

  await server.restart({ TOOLBOOTH_MASTER_KEY: NEW });
  await expectSecretsToWork(t);
  expect((await t.agent.read(`/v1/calls/${quoting.id}`)).arguments).toEqual({ note: ciphertext });
  const [{ config }] = await cluster.sql('TABLE added_later');
  expect(new Vault([next]).decrypt(t.id, config)).toBe('sk_live_rotated');
});

test('a generated key is replaced once the server has stopped', async () => {
  const dataDir = fastScratchFolder();
  const keyFile = join(dataDir, 'master.key');
  const rekey = () => runCli(['rekey'], { env: { TOOLBOOTH_DATA_DIR: dataDir } });
  const before = await serveFrom(dataDir);
  await storeSecrets(before.t);
  const old = readFileSync(keyFile, 'utf8');
  expect((await rekey()).stderr).toMatch(/Another Toolbooth is using the database/);
  await before.child.kill('SIGTERM');

  expect(await rekey()).toMatchObject({ code: 0 });
  const [next, ...rest] = readFileSync(keyFile, 'utf8').split('\n');
  expect(rest.join('\n')).toBe(old);
  writeFileSync(keyFile, next);
  const after = await serveFrom(dataDir);
  await expectSecretsToWork(after.t);
  await after.child.kill('SIGTERM');
});
