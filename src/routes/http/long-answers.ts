// Encoding megabytes of text takes tens of milliseconds, and one event can complete hundreds of such answers.
import { Readable } from 'node:stream';
import { stringifyJson } from '../../json/index.js';
import { piecesOfJson } from '../../json/pieces.js';
import { afterIo } from '../../runtime/after-io.js';
import { FairLimiter } from '../../runtime/fair-limiter.js';
import { type MemoryAccount, WEIGHT } from '../../runtime/memory.js';
import { BUFFERED_BYTES } from '../../runtime/read-body.js';
import { shareIsFull } from '../../tenants/memory-share.js';

const CHUNK_CHARACTERS = 256 * 1024;
const CHUNK_PIECES = 4096;
/** Copying a text of this length takes a few milliseconds. */
const COPIED_CHARACTERS = 2 * 1024 * 1024;

const encoders = new FairLimiter({ total: 2, perTenant: 1 });

/**
 * What to send for an answer. A long one is encoded a chunk at a time as it is sent, with other requests in between.
 * It stays in memory until then, so it takes room in the account unless its route has reserved that already.
 */
export function encoded(answer: unknown, memory: MemoryAccount, mayRefuse: boolean): string | Readable {
  const text = stringifyJson(answer);
  const lacking = text.length > BUFFERED_BYTES ? text.length * WEIGHT.written - memory.reserved : 0;
  if (lacking > 0 && !memory.tryReserve(lacking) && mayRefuse) throw shareIsFull();
  if (text.length <= CHUNK_CHARACTERS) return text;
  // So far that text only points to the answer's payloads. Taking any part of it would copy them all at once.
  const pieces = text.length <= COPIED_CHARACTERS ? [text] : piecesOfJson(answer);
  return Readable.from(inPasses(chunksOf(pieces), memory.tenantId), { objectMode: false });
}

async function* inPasses(chunks: Iterator<string, void>, tenantId: string): AsyncGenerator<Buffer> {
  for (;;) {
    const bytes = await encoders.run(tenantId, async () => {
      await afterIo();
      const { value } = chunks.next();
      return value && Buffer.from(value);
    });
    if (!bytes) return;
    yield bytes;
  }
}

function* chunksOf(pieces: Iterable<string>): Generator<string, void> {
  let [chunk, count] = ['', 0];
  for (const piece of pieces) {
    count++;
    for (let start = 0, end = 0; start < piece.length; start = end) {
      end = start + CHUNK_CHARACTERS - chunk.length;
      // The two halves of a surrogate pair stay together.
      if ((piece.codePointAt(end - 1) ?? 0) > 0xffff) end++;
      chunk += piece.slice(start, end);
      if (chunk.length < CHUNK_CHARACTERS && count < CHUNK_PIECES) continue;
      yield chunk;
      [chunk, count] = ['', 0];
    }
  }
  yield chunk;
}
