// Encoding megabytes of text takes tens of milliseconds, and one event can complete hundreds of such answers.
import { Readable } from 'node:stream';
import { afterIo } from '../../runtime/after-io.js';
import { FairLimiter } from '../../runtime/fair-limiter.js';

const PIECE_CHARACTERS = 256 * 1024;

const encoders = new FairLimiter({ total: 2, perTenant: 1 });

/** What to send for a text. A long one is encoded a piece at a time as it is sent, with other requests in between. */
export function encoded(text: string, tenantId: string): string | Readable {
  return text.length <= PIECE_CHARACTERS
    ? text
    : Readable.from(piecesOf(text, tenantId), { objectMode: false });
}

async function* piecesOf(text: string, tenantId: string): AsyncGenerator<Buffer> {
  for (let start = 0, end = 0; start < text.length; start = end) {
    yield await encoders.run(tenantId, async () => {
      await afterIo();
      end = start + PIECE_CHARACTERS;
      // The two halves of a surrogate pair stay together.
      if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
      return Buffer.from(text.slice(start, end));
    });
  }
}
