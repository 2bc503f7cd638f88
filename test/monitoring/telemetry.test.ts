import { expect, test } from 'vitest';
import { eventually, inTurn, respond, startCluster, startTarget } from '../support/index.js';

const collector = await startTarget(respond(200, {}));
const cluster = await startCluster({
  processes: ['api', 'worker'],
  slots: 4,
  env: {
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_BSP_SCHEDULE_DELAY: '50',
  },
});
const [api, worker] = cluster.processes;
const scrape = async (process) => (await cluster.operator.at(process).get('/metrics').expect(200)).text;

test('each process serves its own metrics to the operator, with no label that a tenant chose', async () => {
  const t = await cluster.createTenant();
  await t.httpTool('private_name', await startTarget(respond(200, {})));
  await t.tool('gated', { require_approval: true });
  await t.agent.call('private_name', {});
  const held = await t.agent.call('gated', {});
  const waiting = t.agent.waitFor(held);

  await eventually(async () => expect(await scrape(api)).toContain('toolbooth_open_waits 1\n'));
  const ofWorker = await scrape(worker);
  expect(ofWorker).toContain('toolbooth_calls_total{status="completed",type="call"} 1\n');
  expect(ofWorker).toContain('toolbooth_call_duration_seconds_count{type="call"} 1\n');
  expect(ofWorker).toContain('toolbooth_approvals_pending 1\n');
  expect(ofWorker).toContain('toolbooth_slots 4\n');
  await t.reviewer.reject(held);
  await waiting;
  const ofApi = await scrape(api);
  expect(ofApi).toContain('toolbooth_calls_total{status="rejected",type="client"} 1\n');
  expect(ofApi).toContain('route="POST /v1/calls",status="2xx"');
  expect(ofApi + ofWorker).not.toMatch(new RegExp(`private_name|${t.id}`));
  await t.admin.get('/metrics').expect(403);
});

test('queue depth, the oldest wait and sealing lag show a worker that has stalled', async () => {
  const t = await cluster.createTenant();
  await t.httpTool('ping', await startTarget(respond(200, {})));
  await worker.kill();
  await t.agent.call('ping', {}, { wait: 0 });
  const text = await scrape(api);
  await worker.start();
  const gauge = (name) => Number(new RegExp(`^toolbooth_${name} (.+)`, 'm').exec(text)?.[1]);
  expect(gauge('queue_depth')).toBe(1);
  expect(gauge('queue_oldest_wait_seconds')).toBeGreaterThan(0);
  expect(gauge('sealing_lag_seconds')).toBeGreaterThan(0);
});

test('a trace runs from the caller through the queue to the target, with a span for each attempt', async () => {
  const t = await cluster.createTenant();
  const target = await startTarget(
    inTurn(respond(429, {}, { 'retry-after': '0' }), respond(200, { said: 'confidential' })),
  );
  await t.httpTool('refund', target);
  const [traceId, callerSpan] = ['ab'.repeat(16), 'cd'.repeat(8)];
  const { body } = await t.agent
    .post('/v1/calls', { tool: 'refund', arguments: { note: 'confidential' } })
    .set('traceparent', `00-${traceId}-${callerSpan}-01`)
    .expect(201);
  await t.agent.waitFor(body);

  const spans = () =>
    collector
      .requestsTo('/v1/traces')
      .flatMap(({ json }) => json.resourceSpans[0].scopeSpans[0].spans)
      .filter((span) => span.traceId === traceId);
  await eventually(async () => expect(spans()).toHaveLength(3));
  const request = spans().find(({ name }) => name === 'POST /v1/calls');
  const attempts = spans().filter(({ name }) => name === 'execute_tool refund');
  expect(request.parentSpanId).toBe(callerSpan);
  expect(attempts.map(({ parentSpanId }) => parentSpanId)).toEqual([request.spanId, request.spanId]);
  expect(attempts.map(({ status }) => status.code)).toEqual([2, 0]);
  expect(target.requests.map(({ headers }) => headers.traceparent)).toEqual(
    attempts.map(({ spanId }) => `00-${traceId}-${spanId}-01`),
  );
  expect(collector.requests.map(({ text }) => text).join()).not.toMatch(
    new RegExp(`confidential|${t.agent.key}`),
  );
});
