// The routes that the OpenAPI document leaves out: MCP, the console's sign-in and OAuth's pages.
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { startSite } from './walk/site.js';
import { awkwardText, mutated, RUNS, SEED } from './walk/values.js';

const site = await startSite();
const t = await site.createTenant();
await t.httpTool('look', { url: site.known.url });
const { id: callId } = await t.agent.call('plain');

afterAll(() => site.expectNothingLeftLoopback());

interface Sample {
  path: Record<string, string>;
  query?: Record<string, string>;
  headers?: Record<string, string>;
  body?: unknown;
}

const PROTOCOL = 'io.modelcontextprotocol';
const clientInfo = { name: 'host', version: '1' };
const callParams = { name: 'look', arguments: { n: 1 } };

function mcp(method: string, params: object, headers = {}): Sample {
  return {
    path: { tenant: t.id },
    query: { wait: '0', select: 'tool:look', user_id: 'ann' },
    headers: { accept: 'application/json, text/event-stream', ...headers },
    body: { jsonrpc: '2.0', id: 1, method, params },
  };
}

function newerMcp(method: string, params: object, name?: string): Sample {
  const _meta = {
    [`${PROTOCOL}/protocolVersion`]: '2026-07-28',
    [`${PROTOCOL}/clientInfo`]: clientInfo,
    [`${PROTOCOL}/clientCapabilities`]: { extensions: { [`${PROTOCOL}/tasks`]: {} } },
  };
  const headers = {
    'mcp-protocol-version': '2026-07-28',
    'mcp-method': method,
    ...(name && { 'mcp-name': name }),
  };
  return mcp(method, { ...params, _meta }, headers);
}

const page = (path = {}, query = {}): Sample => ({ path, query });
const form = (body?: object): Sample => ({ path: {}, headers: { 'toolbooth-console': '1' }, body });

/** Each route, a well-formed request, and the status which shows that it got past the route's first checks. */
const ROUTES: [string, Sample, number][] = [
  ['POST /mcp', mcp('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo }), 200],
  ['POST /mcp', mcp('tools/list', { cursor: undefined }), 200],
  ['POST /mcp/{tenant}', mcp('tools/call', callParams), 200],
  ['POST /mcp', newerMcp('tools/call', callParams, 'look'), 200],
  ['POST /mcp', newerMcp('tasks/get', { taskId: callId }, callId), 200],
  ['GET /.well-known/oauth-protected-resource/mcp/{tenant}', page({ tenant: t.id }), 404],
  ['GET /oauth/connect/{token}', page({ token: 'a.b' }), 404],
  ['GET /oauth/callback/{tenant}/{name}', page({ tenant: t.id, name: 'a' }, { state: 's', code: 'c' }), 404],
  ['GET /console/{page}', page({ page: 'calls' }), 200],
  ['GET /console/assets/{file}', page({ file: 'a.js' }), 404],
  ['GET /console/sso', page({}, { tenant: t.id, next: '/console' }), 302],
  ['GET /console/sso/callback/{tenant}', page({ tenant: t.id }, { state: 's', code: 'c' }), 302],
  ['POST /console/sign-in', form({ key: t.reviewer.key }), 204],
  ['POST /console/sign-in/link', form({ secret: 's' }), 401],
  ['POST /console/sign-out', form(), 204],
];

function variationsOf(sample: Sample): Sample[] {
  const some = (values, numRuns: number) => fc.sample(values, { seed: SEED, numRuns });
  const inUrl = (['path', 'query'] as const).flatMap((place) =>
    Object.keys(sample[place] ?? {}).flatMap((name) =>
      some(awkwardText, RUNS / 2).map((text) => ({ ...sample, [place]: { ...sample[place], [name]: text } })),
    ),
  );
  const bodies = sample.body ? some(mutated(fc.constant(sample.body)), 2 * RUNS) : [];
  return [...inUrl, ...bodies.map((body) => ({ ...sample, body }))];
}

test.concurrent.each(ROUTES)(
  '%s never fails (%#)',
  async (route, sample, status) => {
    const [method, path] = route.split(' ');
    const send = (request: Sample) =>
      site.send(t.agent, { method, path, parameters: [] }, { body: undefined, ...request });
    expect(await send(sample)).toMatchObject({ status });
    for (const variation of variationsOf(sample)) {
      const answer = await send(variation);
      expect(answer.status, JSON.stringify(variation).slice(0, 600)).toBeLessThan(500);
      // MCP reports a fault of the server's inside a 200.
      expect(answer.text, JSON.stringify(variation).slice(0, 600)).not.toContain('Toolbooth failed');
    }
  },
  RUNS * 10_000,
);
