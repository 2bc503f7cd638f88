// Reads the body of a request or a reply no faster than the memory budget has room for it.
import type { Readable } from 'node:stream';
import type { MemoryAccount } from './memory.js';
import { paced } from './pacing.js';

/** Node has taken about this much from the socket before anyone asks for it. */
export const BUFFERED_BYTES = 64 * 1024;
/** Most bodies of unknown length end before this, and so need not wait for room for the largest. */
const MODEST_BYTES = 512 * 1024;

export interface BodyLimits {
  maxBytes: number;
  /** What `Content-Length` says, where that is the length that will be read. */
  length: number | undefined;
  memory: MemoryAccount | undefined;
  /** One of `WEIGHT`. */
  weight: number;
}

export interface CappedBody {
  body: Buffer;
  truncated: boolean;
}

/** The room that one body has in an account. */
export class BodyRoom {
  private coveredBytes = 0;

  constructor(private readonly limits: BodyLimits) {}

  /** Makes sure of room for reading on after `bytes`. It gives a promise only if there is something to wait for. */
  readOnAfter(bytes: number): Promise<void> | undefined {
    const { length, maxBytes } = this.limits;
    if ((length ?? bytes) <= BUFFERED_BYTES) return undefined;
    return this.growTo(length ?? (bytes > MODEST_BYTES ? maxBytes : MODEST_BYTES));
  }

  /** Keeps just the room that the body turned out to need. */
  endAt(bytes: number): Promise<void> | undefined {
    const { memory, weight } = this.limits;
    if (bytes >= this.coveredBytes) return this.growTo(bytes);
    memory?.release((this.coveredBytes - bytes) * weight);
    this.coveredBytes = bytes;
    return undefined;
  }

  private growTo(bytes: number): Promise<void> | undefined {
    const { memory, weight, maxBytes } = this.limits;
    const more = Math.min(bytes, maxBytes) - this.coveredBytes;
    if (more <= 0 || !memory) return undefined;
    this.coveredBytes += more;
    return memory.tryReserve(more * weight) ? undefined : memory.reserve(more * weight);
  }
}

export function declaredLength(headers: { 'content-length'?: string }): number | undefined {
  const length = Number(headers['content-length']);
  return Number.isSafeInteger(length) ? length : undefined;
}

/** If it stops early, at `maxBytes` or for want of room, it leaves the stream paused for the caller to drain or drop. */
export function readBody(stream: Readable, limits: BodyLimits): Promise<CappedBody> {
  return new Promise((resolve, reject) => {
    if (stream.destroyed) return reject(stream.errored ?? new Error('it closed the connection'));
    const room = new BodyRoom(limits);
    const chunks: Buffer[] = [];
    let bytes = 0;
    let waiting: Promise<unknown> | undefined;

    function stop(): void {
      stream.off('data', take).off('end', finish).pause();
    }
    function fail(error: Error): void {
      stop();
      reject(error);
    }
    function waitForRoom(): void {
      const granted = room.readOnAfter(bytes);
      if (!granted) return;
      stream.pause();
      waiting = granted.then(() => stream.resume());
      waiting.catch(fail);
    }
    function take(chunk: Buffer): void {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > limits.maxBytes) void finish();
      else waitForRoom();
    }
    async function finish(): Promise<void> {
      stop();
      try {
        // A stream can end while it is paused, if its last chunk has been taken.
        if (waiting) await waiting;
        const granted = room.endAt(bytes);
        if (granted) await granted;
        if (limits.memory) await paced(limits.memory, bytes);
        resolve(capped(chunks.splice(0), limits.maxBytes));
      } catch (error) {
        reject(error);
      }
    }

    stream.on('data', take).on('end', finish).on('error', fail);
    waitForRoom();
  });
}

export function capped(chunks: Buffer[], maxBytes: number): CappedBody {
  const whole = Buffer.concat(chunks);
  const truncated = whole.length > maxBytes;
  return { body: truncated ? whole.subarray(0, maxBytes) : whole, truncated };
}
