import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Child, freePort } from '../../test/support/child.js';
import { scratchFolder } from '../../test/support/cleanup.js';
import { createDatabaseOn } from '../../test/support/postgres.js';
import type { Subject } from '../load.js';
import { echoArguments, type Stage, startScript } from '../stage.js';

const HERE = fileURLToPath(new URL('.', import.meta.url));

/** `npm ci` would refuse the lock, which names Toolbox's program for one platform only. */
function installPeers(): void {
  if (!existsSync(join(HERE, 'node_modules')))
    execFileSync('npm', ['install', '--no-save', '--ignore-scripts'], { cwd: HERE, stdio: 'inherit' });
}

export function forwarding(name: string, url: string): Subject {
  return {
    name,
    url,
    path: '/call',
    body: (n) => ({ arguments: echoArguments(n) }),
    isRight: ({ result }, n) => result.n === n,
  };
}

export async function startProxy({ targetUrl }: Stage): Promise<Subject> {
  return forwarding(
    'Bare Fastify and undici proxy',
    (await startScript('servers/proxy.js', { TARGET_URL: targetUrl })).url,
  );
}

export async function startDbos({ targetUrl, postgresUrl }: Stage): Promise<Subject> {
  installPeers();
  const env = { TARGET_URL: targetUrl, DATABASE_URL: await createDatabaseOn(postgresUrl) };
  return forwarding('DBOS', (await startScript('peers/dbos.js', env)).url);
}

export async function startToolbox({ targetUrl }: Stage): Promise<Subject> {
  installPeers();
  const config = join(scratchFolder(), 'tools.yaml');
  const source = {
    kind: 'source',
    name: 'target',
    type: 'http',
    baseUrl: targetUrl,
    allowPrivateNetworks: true,
  };
  const tool = {
    kind: 'tool',
    name: 'echo',
    type: 'http',
    source: 'target',
    description: 'Echoes.',
    method: 'POST',
    path: '/echo',
    requestBody: '{"n": {{.n}}, "order": {{json .order}}}',
    bodyParams: [
      { name: 'n', type: 'integer', description: 'A number.' },
      { name: 'order', type: 'string', description: 'An order.' },
    ],
  };
  writeFileSync(config, [source, tool].map((document) => JSON.stringify(document)).join('\n---\n'));
  // The package's launcher would leave the program running when it is killed.
  const program = join(
    HERE,
    `node_modules/@toolbox-sdk/server-${process.platform}-${process.arch}/bin/toolbox`,
  );
  chmodSync(program, 0o755);
  const port = String(await freePort());
  const flags = [
    '--config',
    config,
    '--port',
    port,
    '--enable-api',
    '--disable-version-check',
    '--disable-reload',
  ];
  const toolbox = new Child(program, flags);
  await toolbox.printed(/ready to serve/i);
  // It logs each request. Keeping all that would slow the process that makes the load.
  toolbox.process.stdout.removeAllListeners('data').resume();
  return {
    name: 'MCP Toolbox',
    url: `http://127.0.0.1:${port}`,
    path: '/api/tool/echo/invoke',
    body: echoArguments,
    isRight: ({ result }, n) => JSON.parse(result).n === n,
  };
}
