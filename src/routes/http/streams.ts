// For answers that take long to make or to send.
import { Readable } from 'node:stream';
import { Problem } from '../../contract/problem.js';
import { type MemoryAccount, WEIGHT } from '../../runtime/memory.js';
import { type Context, onAbandon } from './route.js';

const LAST_WORDS_MS = 2000;
/** No more than a connection's own buffers. */
const SLIGHT_CHARACTERS = 16 * 1024;
/** Made once, since thousands of streams may end together. A client that has gone never sees it. */
const SHUTTING_DOWN = new Problem('unavailable', 'The server is shutting down. Try again.', {
  retryAfter: 1,
});

type Exchange = Pick<Context, 'reply' | 'draining'>;

/** Aborts when the client has gone or the process begins to drain. */
export function whileWanted({ reply, draining }: Exchange): AbortSignal {
  const wanted = new AbortController();
  const stop = (): void => {
    draining.removeEventListener('abort', stop);
    wanted.abort(SHUTTING_DOWN);
  };
  draining.addEventListener('abort', stop);
  onAbandon(reply)(stop);
  if (draining.aborted) stop();
  return wanted.signal;
}

/** Sends chunks as fast as the client takes them. One that takes none cannot hold up a shutdown. */
export function sendChunks(
  exchange: Exchange & Pick<Context, 'memory'>,
  type: string,
  chunks: AsyncIterable<string>,
): Context['reply'] {
  const { reply } = exchange;
  whileWanted(exchange).addEventListener('abort', () => {
    if (!reply.raw.writableFinished) setTimeout(() => reply.raw.destroy(), LAST_WORDS_MS).unref();
  });
  return reply
    .type(`${type}; charset=utf-8`)
    .headers({ 'cache-control': 'no-store', 'x-accel-buffering': 'no' })
    .send(Readable.from(withinMemory(chunks, exchange.memory), { objectMode: false }));
}

/** A chunk, and what it was made from, stay in memory until the next is ready. With no room, the stream breaks off. */
async function* withinMemory(chunks: AsyncIterable<string>, memory: MemoryAccount): AsyncIterable<string> {
  for await (const chunk of chunks) {
    const lacking = (chunk.length > SLIGHT_CHARACTERS ? chunk.length * WEIGHT.text : 0) - memory.reserved;
    if (lacking > 0) await memory.reserveHeld(lacking);
    else if (lacking < 0) memory.release(-lacking);
    yield chunk;
  }
}
