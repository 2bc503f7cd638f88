import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { verifyExport } from '../../src/audit/verifier.js';
import { canonicalJson } from '../../src/json/index.js';
import { createTenant, respond, runCli, scratchFolder, sharedServer, startTarget } from '../support/index.js';
import { exportedLines } from './reading.js';

const server = await sharedServer();
const jwks = await server.anonymous.read('/.well-known/jwks.json');

/** A tenant with five events of its own making and four more, each of those sealed on its own. */
async function tenantWithHistory() {
  const t = await createTenant();
  for (const name of ['a', 'b', 'c', 'd']) {
    await t.admin.read('/v1/audit/checkpoint');
    await t.tool(name);
  }
  return { t, checkpoint: await t.admin.read('/v1/audit/checkpoint') };
}

/** Makes the hashes fit again, in the way that the docs give them. */
function rehash(records) {
  let previous = '0'.repeat(64);
  return records.map(({ hash: _old, seal, checkpoint, ...event }) => {
    previous = createHash('sha256')
      .update(previous + canonicalJson(event))
      .digest('hex');
    return { ...event, hash: previous, seal, checkpoint };
  });
}

const { t, checkpoint } = await tenantWithHistory();
const lines = await exportedLines(t.admin);
const records = lines.map((line) => JSON.parse(line));
const changed = (list, fields) => list.with(6, { ...list[6], ...fields });

test('an untouched chain verifies', async () => {
  expect(checkpoint).toMatchObject({ tenant_id: t.id, events: 9, hash: records[8].hash });
  expect(rehash(records)).toEqual(records);
  const verification = await t.admin.read(`/v1/audit/verify?checkpoint=${checkpoint.jws}`);
  expect(verification).toEqual({ ok: true, events: 9, unsealed: 0, first_bad: null, reason: null });
});

test.each([
  ['nothing but its spelling', () => records, null],
  ['a changed actor', () => changed(records, { actor: 'someone' }), 7],
  ['changed data', () => changed(records, { data: { id: 'z' } }), 7],
  ['an added field', () => changed(records, { note: 'approved' }), 7],
  ['a removed event', () => records.toSpliced(6, 1), 7],
  ['a removed start', () => records.slice(1), 1],
  ['two swapped events', () => records.with(6, records[7]).with(7, records[6]), 7],
  ['a cut tail', () => records.slice(0, 7), 8],
  ['a checkpoint moved to a cut tail', () => changed(records, { checkpoint: checkpoint.jws }).slice(0, 7), 8],
  ['a seal posing as a checkpoint', () => changed(records, { checkpoint: records[6].seal }).slice(0, 7), 7],
  ['a change with new hashes', () => rehash(changed(records, { actor: 'someone' })), 7],
  ['a removed seal', () => changed(records, { seal: undefined }), 7],
  ['no events at all', () => [], 1],
])('in an export, %s is located', async (_name, tamper, firstBad) => {
  const finding = await verifyExport(
    tamper().map((record) => JSON.stringify(record)),
    jwks,
  );
  expect(finding).toMatchObject({ ok: firstBad === null, first_bad: firstBad });
});

test('`toolbooth audit verify` checks files offline, however they were saved', async () => {
  const cwd = scratchFolder();
  const save = (name, text) => writeFileSync(join(cwd, name), `\uFEFF${text}\n\n`.replaceAll('\n', '\r\n'));
  save('jwks.json', JSON.stringify(jwks, null, 2));
  save('good.jsonl', lines.join('\n'));
  await t.tool('later');
  save('later.json', JSON.stringify(await t.admin.read('/v1/audit/checkpoint')));
  const verify = (...args) =>
    runCli(['audit', 'verify', 'good.jsonl', '--jwks', 'jwks.json', ...args], { cwd });

  const [intact, outdated] = await Promise.all([verify(), verify('--checkpoint', 'later.json')]);
  expect(intact).toMatchObject({ code: 0, stdout: 'OK: 9 events are intact and signed.\n' });
  expect(outdated).toMatchObject({ code: 1, stdout: expect.stringContaining('FAILED at event 10') });
});

test("without --jwks it takes the server's keys, and says what to do if it gets none", async () => {
  const input = lines.join('\n');
  const verifyAt = ({ url }) => runCli(['audit', 'verify', '-'], { input, env: { TOOLBOOTH_URL: url } });
  const [checked, keyless] = await Promise.all([verifyAt(t), verifyAt(await startTarget(respond(404, {})))]);
  expect(checked).toMatchObject({ code: 0, stdout: 'OK: 9 events are intact and signed.\n' });
  expect(keyless).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('--jwks FILE') });
});

test("another server's key vouches for nothing", async () => {
  const strangers = { keys: jwks.keys.map((key) => ({ ...key, x: 'A'.repeat(43) })) };
  expect(await verifyExport(lines, strangers)).toMatchObject({ ok: false, first_bad: 1 });
});

/** As the database's superuser, who can get round the trigger. */
const tamperWith = (tenant, statements) =>
  server.sql(
    `SET session_replication_role = replica; ${statements.replaceAll('MINE', `tenant_id = '${tenant.id}'`)}`,
  );

test('the database refuses to change a sealed event, and a change that is forced is located', async () => {
  const { t: victim } = await tenantWithHistory();
  await expect(server.sql('DELETE FROM events WHERE tenant_id = $1', [victim.id])).rejects.toThrow(
    /cannot be changed/,
  );
  await tamperWith(victim, "UPDATE packed_events SET data = 'broken' WHERE MINE AND sequence = 8");
  expect(await victim.admin.read('/v1/audit/verify')).toMatchObject({ ok: false, first_bad: 8 });
  await tamperWith(victim, 'DELETE FROM events WHERE MINE AND sequence = 3');
  expect(await victim.admin.read('/v1/audit/verify')).toMatchObject({ ok: false, first_bad: 3 });
});

test('a tail that is cut off in the database is found with a saved checkpoint, also once the chain has grown again', async () => {
  const { t: victim, checkpoint: saved } = await tenantWithHistory();
  const verify = () => victim.admin.read(`/v1/audit/verify?checkpoint=${saved.jws}`);
  await tamperWith(
    victim,
    `DELETE FROM events WHERE MINE AND sequence > 7;
     UPDATE chain_heads SET sequence = 7, hash = (SELECT hash FROM events WHERE MINE AND sequence = 7) WHERE MINE`,
  );
  expect(await verify()).toMatchObject({ ok: false, first_bad: 8 });
  for (const name of ['x', 'y', 'z']) await victim.tool(name);
  expect(await verify()).toMatchObject({ ok: false, first_bad: 9 });
  await t.admin.get(`/v1/audit/verify?checkpoint=${saved.jws}`).expect(422);
});

test('later seals do not vouch for a rewritten stretch', async () => {
  const { t: victim } = await tenantWithHistory();
  const original = (await exportedLines(victim.admin)).map((line) => JSON.parse(line));
  const { hash } = rehash(original.with(8, { ...original[8], actor: 'someone' }))[8];
  await tamperWith(
    victim,
    `UPDATE packed_events SET actor = 'someone', hash = '${hash}', seal = NULL WHERE MINE AND sequence = 9;
     UPDATE chain_heads SET hash = '${hash}' WHERE MINE`,
  );
  await victim.tool('later');
  expect(await victim.admin.read('/v1/audit/verify')).toMatchObject({ ok: false, first_bad: 9 });
});
