// Runs the official MCP conformance suite against /mcp, for both revisions. It reads no data set.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { withServer } from '../server.js';
import { SOURCES } from './fixtures.js';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const SUITE = pathOf('../../../node_modules/@modelcontextprotocol/conformance/dist/index.js');
const REVISIONS = ['2026-07-28', '2025-11-25'];

export function run() {
  const node = process.env.MCP_CONFORMANCE_NODE ?? process.execPath;
  if (node === process.execPath && Number.parseInt(process.versions.node, 10) < 22)
    return { skipped: true, summary: 'the suite needs Node 22. Name one in MCP_CONFORMANCE_NODE.' };
  return withServer(async (createTenant) => {
    const tenant = await createTenant();
    await storeFixtures(tenant);
    const proxy = await startProxy(tenant);
    const runs = [];
    for (const revision of REVISIONS) runs.push(await runSuite(node, proxy.address().port, revision));
    proxy.close().closeAllConnections();
    return {
      passed: runs.every(({ code }) => code === 0),
      summary: runs.map(({ summary }) => summary).join('; '),
      misses: runs.filter(({ code }) => code !== 0).map(({ output }) => output),
    };
  });
}

async function storeFixtures(tenant) {
  for (const [name, source] of Object.entries(SOURCES)) {
    const app = await tenant(
      `/v1/apps/suite/${name}`,
      { runtime: 'javascript', source, functions: { run: {} } },
      'PUT',
    );
    const tool = await tenant('/v1/tools', {
      name,
      description: 'A fixture.',
      type: 'app',
      app: { ref: `suite/${name}@1` },
    });
    const refused = [app, tool].find(({ status }) => status !== 201);
    if (refused) throw new Error(refused.body.detail);
  }
}

/** The suite sends no credentials, so this adds the key. */
async function startProxy({ url, key }) {
  const proxy = createServer((request, response) => {
    const options = {
      method: request.method,
      headers: { ...request.headers, authorization: `Bearer ${key}` },
    };
    const onward = send(`${url}/mcp`, options, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
    response.on('close', () => onward.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return proxy;
}

async function runSuite(node, port, revision) {
  const options = [
    '--requirements',
    revision,
    '--expected-failures',
    pathOf(`expected-failures-${revision}.yml`),
  ];
  const suite = spawn(node, [SUITE, 'server', '--url', `http://127.0.0.1:${port}/mcp`, ...options], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [output, [code]] = await Promise.all([text(suite.stdout), once(suite, 'exit')]);
  const count = (mark) =>
    output.split('\n').filter((line) => line.startsWith(mark) && / passed, /.test(line)).length;
  const verdict = code === 0 ? ' as expected or unscored' : '';
  return { code, output, summary: `${revision}: ${count('✓')} scenarios pass, ${count('✗')} fail${verdict}` };
}
