import { once } from 'node:events';
import { get } from 'node:http';
import Fastify from 'fastify';
import { expect, onTestFinished, test, vi } from 'vitest';
import { messagesOf } from '../../src/routes/http/event-stream.js';
import { sendChunks } from '../../src/routes/http/streams.js';
import { MemoryBudget, WEIGHT } from '../../src/runtime/memory.js';
import { eventually } from '../support/signals.js';

test('a stream says that it is alive after each 15 seconds of silence, and no sooner', async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  async function* events() {
    for (let second = 1; second <= 40; second++) {
      vi.setSystemTime(second * 1000);
      yield second === 20 ? [{ id: 'evt_1', type: 'tool.created' }] : [];
    }
  }
  const sent = [];
  for await (const text of messagesOf({ start: 0, events: events() }))
    sent.push(`${Date.now() / 1000} ${text.split('\n')[0]}`);
  expect(sent).toEqual(['0 retry: 1000', '15 : alive', '20 id: evt_1', '35 : alive']);
});

const CHUNK = 'x'.repeat(64 * 1024);
const CHUNKS = 1024;

/** A stream of 64 MiB, at the moment when its reader, who reads nothing, has made the server wait. */
async function stalledStream() {
  const source = { made: 0, ended: false };
  async function* chunks() {
    try {
      for (; source.made < CHUNKS; source.made++) yield CHUNK;
    } finally {
      source.ended = true;
    }
  }
  const app = Fastify({ forceCloseConnections: true });
  onTestFinished(() => app.close());
  const draining = new AbortController().signal;
  const memory = new MemoryBudget(2 ** 30).open('tenant');
  app.get('/', async (_request, reply) => sendChunks({ reply, draining, memory }, 'text/plain', chunks()));
  const [response] = await once(get(await app.listen({ host: '127.0.0.1', port: 0 })), 'response');
  let before = -1;
  await eventually(() => {
    const made = before;
    before = source.made;
    expect(source.made).toBe(made);
  });
  return { source, response, memory };
}

test('a slow reader is waited for, and loses nothing', async () => {
  const { source, response, memory } = await stalledStream();
  expect(source.made).toBeLessThan(CHUNKS / 2);
  expect(memory.reserved).toBe(CHUNK.length * WEIGHT.text);
  let received = 0;
  for await (const bytes of response) received += bytes.length;
  expect(received).toBe(CHUNKS * CHUNK.length);
});

test('a stalled reader that leaves ends its source', async () => {
  const { source, response } = await stalledStream();
  response.destroy();
  await eventually(() => expect(source.ended).toBe(true));
  expect(source.made).toBeLessThan(CHUNKS / 2);
});
