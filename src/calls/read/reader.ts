// Reads rows of `calls`. A row may hold tens of megabytes, so whoever reads one gives the account that it goes on.

import type { Caller, Owned } from '../../access/caller.js';
import { maySee } from '../../access/caller.js';
import { LIMITS } from '../../contract/limits.js';
import { notFound, Problem } from '../../contract/problem.js';
import type { Database } from '../../db/database.js';
import { groupCommit } from '../../db/group-commit.js';
import { firstThatFit, PART_BYTES, partsOf, totalBytes } from '../../db/heavy-rows.js';
import { PAYLOAD_BYTES } from '../../db/payloads.js';
import { afterIo } from '../../runtime/after-io.js';
import type { MemoryAccount, Patience as MemoryPatience } from '../../runtime/memory.js';
import { memoryBudget, WEIGHT } from '../../runtime/memory.js';
import { paced } from '../../runtime/pacing.js';
import type { CallHead, CallRow } from '../call-row.js';
import { columnsOf, HEAD_COLUMNS, payloadSize, SMALL_CALL_BYTES } from '../call-row.js';

const READ_HEADS = {
  name: 'read_call_heads',
  text: `SELECT c.* FROM unnest($1::text[]) AS wanted(call_id), LATERAL (
           SELECT ${HEAD_COLUMNS} FROM calls WHERE id = call_id LIMIT 1
         ) c`,
};

const READ_CALLS = {
  name: 'read_calls',
  text: `
    SELECT wanted.number::int, c.* FROM unnest($1::text[], $2::float8[]) WITH ORDINALITY AS wanted(id, room, number),
    LATERAL (SELECT ${columnsOf('calls')} FROM calls WHERE id = wanted.id AND ${PAYLOAD_BYTES} <= room LIMIT 1) c`,
};

/** What it takes to read a call for one request or one step. */
export interface ReadParts {
  reader: CallReader;
  memory: MemoryAccount;
}

interface Wanted {
  id: string;
  /** The row is left unread if its payloads are larger. */
  room: number;
}

/** Reads that arrive together share a statement. */
export class CallReader {
  private readonly readHead: (id: string) => Promise<CallHead | undefined>;
  private readonly readRow: (wanted: Wanted) => Promise<CallRow | undefined>;

  constructor(db: Database) {
    this.readHead = groupCommit(async (ids: string[]) => {
      const heads = await db.run<CallHead>(READ_HEADS, [[...new Set(ids)]]);
      const byId = new Map(heads.map((head) => [head.id, head]));
      return ids.map((id) => byId.get(id));
    });
    const readRows = async (wanted: Wanted[]): Promise<(CallRow | undefined)[]> => {
      const values = [wanted.map(({ id }) => id), wanted.map(({ room }) => room)];
      const rows = await db.run<CallRow & { number: number }>(READ_CALLS, values);
      const byNumber = new Map(rows.map((row) => [row.number, row]));
      return wanted.map((_, index) => byNumber.get(index + 1));
    };
    // Large rows have statements of their own, so that a small read never waits behind megabytes.
    const readSmall = groupCommit(readRows, { sizeOf: ({ room }) => room });
    const readLarge = groupCommit(readRows, { sizeOf: ({ room }) => room });
    this.readRow = (wanted) => (wanted.room <= SMALL_CALL_BYTES ? readSmall(wanted) : readLarge(wanted));
  }

  async head(tenantId: string, id: string): Promise<CallHead | undefined> {
    const head = await this.readHead(id);
    return head?.tenant_id === tenantId ? head : undefined;
  }

  /** The head of a call, or a 404 if the call is not the caller's to see. */
  async visibleHead(caller: Caller, id: string): Promise<CallHead> {
    return seenBy(caller, id, await this.head(caller.tenant.id, id));
  }

  async find(memory: MemoryAccount, tenantId: string, id: string): Promise<CallRow | undefined> {
    const small = await this.readRow({ id, room: SMALL_CALL_BYTES });
    if (small) {
      if (small.tenant_id !== tenantId) return undefined;
      await memory.reserve(payloadSize(small) * WEIGHT.text);
      return small;
    }
    const head = await this.head(tenantId, id);
    return head && (await this.all(memory, [head]))[0];
  }

  /** The call, or a 404 if it is not the caller's to see. */
  async visible(memory: MemoryAccount, caller: Caller, id: string): Promise<CallRow> {
    return seenBy(caller, id, await this.find(memory, caller.tenant.id, id));
  }

  /** Reads as many of these calls, in order, as fit in one page: always at least one. */
  async page(memory: MemoryAccount, tenantId: string, ids: string[]): Promise<CallRow[]> {
    return this.all(memory, firstThatFit(await this.heads(tenantId, ids), LIMITS.pageBytes));
  }

  async heads(tenantId: string, ids: string[]): Promise<CallHead[]> {
    return (await Promise.all(ids.map((id) => this.head(tenantId, id)))).filter((head) => head !== undefined);
  }

  /** Gives any number of calls, holding few at a time. Whoever keeps one must reserve room for it. */
  async *each(memory: MemoryAccount, heads: CallHead[]): AsyncGenerator<CallRow> {
    for (const part of partsOf(heads)) {
      const before = memory.reserved;
      const calls = await this.all(memory, part);
      const reserved = memory.reserved - before;
      try {
        yield* calls;
      } finally {
        memory.release(reserved);
      }
    }
  }

  /** The whole rows of these calls, as they are now. One that has been deleted is left out. */
  async all(memory: MemoryAccount, heads: CallHead[]): Promise<CallRow[]> {
    await memory.reserve(totalBytes(heads) * WEIGHT.text);
    const calls = await Promise.all(
      heads.map(async ({ id, tenant_id, bytes }) => {
        await paced(memory, bytes);
        const call = await this.readRow({ id, room: bytes });
        // Decoding it was work enough for one pass.
        if (bytes > PART_BYTES) await afterIo();
        // A call that is too large for the room has grown since its head was read.
        return call ?? this.find(memory, tenant_id, id);
      }),
    );
    return calls.filter((call) => call !== undefined);
  }
}

function seenBy<Call extends Owned>(caller: Caller, id: string, call: Call | undefined): Call {
  if (!call || !maySee(caller, call)) throw notFound('call', id);
  return call;
}

/** A sweep, or what follows a call's end, waits this long for its tenant's memory. Then it leaves the call for later. */
const BACKGROUND_PATIENCE: MemoryPatience = {
  ms: 2000,
  refusal: () => new Problem('rate_limited', "The tenant's share of the memory is in use."),
};

/** For work that belongs to no request and no step. It does nothing if the call is gone. */
export function withCall<Result>(
  reader: CallReader,
  { tenant_id, id }: Pick<CallRow, 'id' | 'tenant_id'>,
  work: (call: CallRow, memory: MemoryAccount) => Promise<Result>,
): Promise<Result | undefined> {
  const readAndWork = async (memory: MemoryAccount): Promise<Result | undefined> => {
    const call = await reader.find(memory, tenant_id, id);
    return call && work(call, memory);
  };
  return memoryBudget.withAccount(tenant_id, readAndWork, BACKGROUND_PATIENCE);
}
