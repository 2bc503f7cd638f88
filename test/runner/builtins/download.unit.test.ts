import { createHash } from 'node:crypto';
import { afterAll, describe, expect, test } from 'vitest';
import { isPublicAddress } from '../../../src/runner/fetch-public.js';
import { cleanUp } from '../../support/cleanup.js';
import { respond, startTarget } from '../../support/target.js';
import { snapshot, workbench } from '../workbench.js';

afterAll(cleanUp);

const BYTES = Buffer.from([0, 1, 2, 255]);
const [listed, unlisted] = [await startTarget(respond(200, BYTES)), await startTarget()];
listed.on('/moved', respond(302, '', { location: '/file' }));
listed.on('/away', respond(302, '', { location: unlisted.url }));
listed.on('/loop', respond(302, '', { location: '/loop' }));
listed.on('/gone', respond(404));
listed.on('/large', respond(200, 'x'.repeat(2000)));
const { run, fail, bytes, root } = await workbench(
  { taken: '' },
  { download: { allow_private: new URL(listed.url).host, max_bytes: 1000 } },
);

describe('download', () => {
  test('follows a redirect and saves the exact bytes', async () => {
    const sha256 = createHash('sha256').update(BYTES).digest('hex');
    const result = await run('download', { url: `${listed.url}/moved`, path: 'in/file.bin', sha256 });
    expect(result).toMatchObject({
      bytes: 4,
      files: [{ path: 'in/file.bin', change: 'created', hash: sha256 }],
    });
    expect(bytes('in/file.bin')).toEqual(BYTES);
  });

  test('fetches nothing for a dry run or a path that is taken', async () => {
    await run('download', { url: `${listed.url}/unasked`, path: 'x', dry_run: true });
    expect((await fail('download', { url: `${listed.url}/unasked`, path: 'taken' })).hint).toMatch(
      /overwrite/,
    );
    expect(listed.requestsTo('/unasked')).toEqual([]);
  });

  test.each([
    ['a private address', { url: unlisted.url }, /not a public address/],
    ['a redirect to one', { url: `${listed.url}/away` }, /not a public address/],
    ['endless redirects', { url: `${listed.url}/loop` }, /more than 5 times/],
    ['an error page', { url: `${listed.url}/gone` }, /status 404/],
    ['too much', { url: `${listed.url}/large` }, /max_bytes/],
    ['another digest', { url: listed.url, sha256: '0'.repeat(64) }, /SHA-256/],
    ['another scheme', { url: `file://${root}/taken` }, /not an http or https URL/],
  ])('refuses %s', async (_kind, args, message) => {
    const before = snapshot(root);
    expect((await fail('download', { path: 'x', ...args })).message).toMatch(message);
    expect([snapshot(root), unlisted.requests]).toEqual([before, []]);
  });
});

test('only global unicast addresses are public', () => {
  const others = [
    '10.0.0.1',
    '100.64.0.1',
    '169.254.0.1',
    '0.0.0.0',
    '::1',
    '::ffff:7f00:1',
    '::7f00:1',
    '64:ff9b::a00:1',
    '2002:a00:1::',
    'fd00::1',
  ];
  expect([...others, '8.8.8.8', '2606:4700::1'].filter(isPublicAddress)).toEqual(['8.8.8.8', '2606:4700::1']);
});
