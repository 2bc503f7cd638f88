// On a heap this small, a few payloads fill a tenant's share of the memory.
import { once } from 'node:events';
import { request } from 'node:http';
import { Readable } from 'node:stream';
import pg from 'pg';
import { expect, test } from 'vitest';
import { WEIGHT } from '../../src/runtime/memory.js';
import { onCleanup, respond, stall, startCluster, startTarget } from '../support/index.js';
import { appTool, finished } from '../support/published.js';

const cluster = await startCluster({ env: { NODE_OPTIONS: '--max-old-space-size=256' } });
const wideText = (length) => `’${'x'.repeat(length - 1)}`;

async function gauge(name) {
  const { text } = await cluster.operator.get('/metrics').expect(200);
  return Number(text.match(new RegExp(`^toolbooth_${name} (.*)$`, 'm'))[1]);
}

const untilGauge = (name, value) => expect.poll(() => gauge(name), { timeout: 60_000 }).toBe(value);

/** Sends a call with no Content-Length. */
function postChunked(client, call) {
  return fetch(`${client.url}/v1/calls`, {
    method: 'POST',
    headers: { authorization: `Bearer ${client.key}`, 'content-type': 'application/json' },
    body: Readable.from([Buffer.from(JSON.stringify(call))]),
    duplex: 'half',
  });
}

/** Announces a body and never sends it, so any answer comes before reading. */
async function postOnlyHeaders(client, bytes) {
  const headers = {
    authorization: `Bearer ${client.key}`,
    'content-type': 'application/json',
    'content-length': bytes,
  };
  const sending = request(`${client.url}/v1/calls`, { method: 'POST', headers });
  sending.flushHeaders();
  const [{ statusCode }] = await once(sending, 'response');
  sending.destroy();
  return statusCode;
}

/** An MCP server whose every tool answers with this text. */
function mcpServer(text) {
  const results = {
    initialize: {
      protocolVersion: '2025-11-25',
      capabilities: { tools: {} },
      serverInfo: { name: 's', version: '1' },
    },
    'tools/call': { content: [{ type: 'text', text }] },
  };
  return startTarget((request) => {
    const { id, method } = request.json;
    const error = { code: -32601, message: 'No such method' };
    if (id === undefined) return request.reply(202, '');
    request.reply(200, {
      jsonrpc: '2.0',
      id,
      ...(results[method] ? { result: results[method] } : { error }),
    });
  });
}

test('while the database is behind, a flood is refused at once, and what was accepted is stored', async () => {
  const [flooder, neighbour] = [await cluster.createTenant(), await cluster.createTenant()];
  for (const t of [flooder, neighbour]) await t.tool('pick', {});
  // Each call reserves about 4 MB for it.
  const context = { text: 'x'.repeat(4_000_000 / WEIGHT.text) };
  const { body: session } = await flooder.agent.post('/v1/sessions', { context }).expect(201);
  const blocker = new pg.Client(cluster.databaseUrl);
  await blocker.connect();
  onCleanup(() => blocker.end());
  await blocker.query('BEGIN; LOCK TABLE calls IN SHARE MODE');

  const body = { tool: 'pick', session_id: session.id };
  const flood = Array.from({ length: 19 }, async () => await flooder.agent.post('/v1/calls', body));
  const refused = await Promise.race(flood);
  expect(refused.status).toBe(429);
  expect(refused.headers['retry-after']).toBe('1');
  const ordinary = neighbour.agent.call('pick', {});
  await blocker.query('COMMIT');

  const accepted = (await Promise.all(flood)).filter(({ status }) => status === 201);
  expect(accepted.length).toBeGreaterThanOrEqual(12);
  expect(await cluster.sql('SELECT FROM calls WHERE tenant_id = $1', [flooder.id])).toHaveLength(
    accepted.length,
  );
  expect((await ordinary).status).toBe('awaiting_result');
  await untilGauge('memory_reserved_bytes', 0);
});

test("while replies fill a tenant's share, its bodies get 429, its time-outs wait, and a neighbour is served", async () => {
  const [noisy, quiet] = [await cluster.createTenant(), await cluster.createTenant()];
  const [report, summary] = [Buffer.from(wideText(9_000_000)), wideText(400_000)];
  const [slow, prompt] = [await startTarget(stall), await startTarget(respond(200, summary))];
  const brief = { timeout: 3, max_attempts: 1 };
  await noisy.httpTool('report', slow, { timeout: 100 });
  await noisy.httpTool('by_http', prompt, brief);
  await noisy.admin.put('/v1/mcp-servers/up', { url: (await mcpServer(summary)).url }).expect(201);
  const mcp = { server: 'up', tool_name: 'act', input_schema: { type: 'object' } };
  await noisy.tool('by_mcp', { type: 'mcp', mcp, ...brief });
  const source = `export const run = async (_input, ctx) => (await (await ctx.fetch('${prompt.url}')).text()).length;`;
  await appTool(noisy, 'by_app', source, {
    published: { allowed_hosts: [new URL(prompt.url).host] },
    ...brief,
  });
  await quiet.httpTool('refund', await startTarget(respond(200, wideText(450_000))), { timeout: 10 });

  // One reply takes the share, one overdraws it, and the third has to wait.
  const reports = [1, 2, 3].map(() => noisy.agent.call('report', {}, { wait: 0 }));
  await slow.received(3);
  for (const { response } of slow.requests)
    response.writeHead(200, { 'content-type': 'text/plain', 'content-length': report.length }).flushHeaders();
  await untilGauge('memory_waits', 1);
  const summaries = ['by_http', 'by_mcp', 'by_app'].map((tool) => finished(noisy.agent, tool));
  await untilGauge('memory_waits', 4);

  expect(await finished(quiet.agent, 'refund')).toMatchObject({ status: 'completed', attempts: 1 });
  // These are refused after five seconds, by which time the summaries would have timed out.
  const large = { tool: 'report', arguments: { points: Array(500_000).fill({}) } };
  const [declared, chunked, unsent] = await Promise.all([
    noisy.agent.post('/v1/calls', large),
    postChunked(noisy.agent, large),
    postOnlyHeaders(noisy.agent, 3_800_000),
  ]);
  expect([declared.status, chunked.status, unsent]).toEqual([429, 429, 429]);
  expect(declared.body.detail).toContain("share of the server's memory");

  for (const { response } of slow.requests) response.end(report);
  const [byHttp, byMcp, byApp] = await Promise.all(summaries);
  expect([byHttp.error, byMcp.error, byApp.error]).toEqual([null, null, null]);
  expect([byHttp.result.length, byMcp.result.content[0].text.length, byApp.result]).toEqual(
    Array(3).fill(400_000),
  );
  for (const call of reports) expect((await noisy.agent.waitFor(await call)).result.length).toBe(9_000_000);
  await untilGauge('memory_reserved_bytes', 0);
});

test('a chunked body is read whole, up to the limit', async () => {
  const t = await cluster.createTenant();
  await t.tool('pick', {});
  const send = (length) => postChunked(t.agent, { tool: 'pick', arguments: { text: wideText(length) } });
  expect((await (await send(1_000_000)).json()).arguments.text.length).toBe(1_000_000);
  expect((await send(4_200_000)).status).toBe(413);
});
