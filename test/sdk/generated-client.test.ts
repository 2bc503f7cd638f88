import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { generateApi } from 'swagger-typescript-api';
import { expect, test } from 'vitest';
import { Child, createTenant, REPOSITORY, scratchFolder } from '../support/index.js';

/** It is compiled strictly against the generated types, so the document must describe all that it uses. */
const PROGRAM = `
import { Api } from './api.js';
declare const process: { env: Record<string, string> };
const as = (key: string) => new Api({ baseUrl: process.env.URL, baseApiParams: { headers: { authorization: 'Bearer ' + process.env[key] } } }).v1;
async function main() {
  await as('ADMIN').putTool('pay', { name: 'pay', description: '', type: 'client', require_approval: true });
  const { data: held } = await as('AGENT').createCall({ tool: 'pay', arguments: { cents: 5 } });
  const { data: inbox } = await as('REVIEWER').listApprovals({ tool: 'pay' });
  const { data: approval } = await as('REVIEWER').approve(inbox.data[0].id, { arguments_hash: inbox.data[0].arguments_hash });
  await as('AGENT').postResult(held.id, { result: { paid: true } });
  const { data: done } = await as('AGENT').getCall(held.id, { wait: 5 });
  console.log(JSON.stringify([held.status, approval.status, done.status, done.result]));
}
main();
`;

test('a client that an outside generator makes from the OpenAPI document holds, approves and answers', async () => {
  const [t, folder] = [await createTenant(), scratchFolder()];
  await generateApi({
    spec: await t.admin.read('/openapi.json'),
    output: folder,
    fileName: 'api.ts',
    silent: true,
  });
  await writeFile(join(folder, 'main.ts'), PROGRAM);
  const flags = ['--strict', '--module', 'nodenext', '--target', 'es2022', 'main.ts'];
  expect(await new Child(`${REPOSITORY}node_modules/.bin/tsc`, flags, { cwd: folder }).exited).toMatchObject({
    code: 0,
    stdout: '',
  });

  const env = { URL: t.url, ADMIN: t.admin.key, AGENT: t.agent.key, REVIEWER: t.reviewer.key };
  const { stdout, stderr } = await new Child(process.execPath, ['main.js'], { cwd: folder, env }).exited;
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual(['pending_approval', 'approved', 'completed', { paid: true }]);
});
