import { CallFailure } from '../contract/call-error.js';
import { Problem } from '../contract/problem.js';
import type { Database, Transaction } from '../db/database.js';
import { type JsonValue, stringifyJson } from '../json/index.js';
import { readStored } from '../json/read.js';
import { type MemoryAccount, WEIGHT } from '../runtime/memory.js';
import { TimeSlice } from '../runtime/time-slice.js';
import { readUnmeasured } from '../tenants/memory-share.js';
import { withStorage } from '../tenants/stored-bytes.js';
import type { Tenant } from '../tenants/tenant.js';
import { stateRows } from './state-rows.js';

const MAX_KEY_BYTES = 1024;
const MAX_VALUE_BYTES = 1024 * 1024;
const MAX_KEYS = 10_000;

/** Whose state it is: the session's, or with none, the subject's on behalf of its user. */
export interface StateOwner {
  sessionId: string | null;
  subject: string;
  userId: string | null;
}

export interface StateEntry {
  key: string;
  value: JsonValue;
  /** Of the two as they are stored. */
  bytes: number;
}

/** One namespace of a session's state, such as its memory or one app's values. */
export class SessionState {
  private readonly where: { tenant_id: string; owner: string; namespace: string };

  constructor(
    private readonly db: Database,
    private readonly tenant: Tenant,
    private readonly owner: StateOwner,
    namespace: string,
  ) {
    const ownerKey = owner.sessionId ?? JSON.stringify([owner.subject, owner.userId]);
    this.where = { tenant_id: tenant.id, owner: ownerKey, namespace };
  }

  get(key: string): Promise<JsonValue | undefined> {
    return readUnmeasured(this.tenant.id, {
      fetch: () => this.textOf(this.db.prisma, key),
      bytesOf: (text) => text?.length ?? 0,
      show: (text) => this.parse(text),
    });
  }

  /** The values in the order of their keys, or those after one key. They are read in parts, within `memory`. */
  async *entries(memory: MemoryAccount, afterKey?: string): AsyncIterable<StateEntry> {
    const after =
      afterKey === undefined ? undefined : { namespace: this.where.namespace, key: JSON.stringify(afterKey) };
    const slice = new TimeSlice();
    for await (const { key, value, bytes } of stateRows(
      this.db,
      { ...this.where, after },
      memory,
      WEIGHT.values,
    )) {
      if (slice.isOver) await slice.next();
      yield { key: JSON.parse(key), value: await readStored(value, memory), bytes };
    }
  }

  async set(key: string, value: JsonValue): Promise<void> {
    const bytes = this.tenant.limits.stored_bytes === undefined ? 0 : await this.growthBy(key, value);
    await withStorage(this.db, this.tenant, bytes, () => this.update(key, () => value)).catch((cause) => {
      if (!(cause instanceof Problem)) throw cause;
      // A running call fails with this, and a request is answered with its cause.
      throw Object.assign(new CallFailure('dependency', cause.message), { cause });
    });
  }

  /**
   * Reads, changes and writes one value, one writer of this namespace at a time. It is for the built-ins' own
   * values, which are few and small, so it does not ask `stored_bytes` for room.
   */
  update<Value extends JsonValue>(
    key: string,
    change: (current: JsonValue | undefined) => Value,
  ): Promise<Value> {
    return this.db.prisma.$transaction(async (tx) => {
      await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${JSON.stringify(this.where)}, 0))`;
      const current = await this.parse(await this.textOf(tx, key));
      const next = change(current);
      const row = { ...this.where, key: JSON.stringify(key) };
      const value = stringifyJson(next);
      if (Buffer.byteLength(value) > MAX_VALUE_BYTES) throw tooMuch('A value may be at most 1 MiB.');
      if (current !== undefined) {
        // A session with no user may serve several. An erasure finds a value by the user who last wrote it.
        const user_id = this.owner.userId ?? undefined;
        await tx.sessionState.updateMany({ where: row, data: { value, user_id, updated_at: new Date() } });
        return next;
      }
      await this.checkRoomFor(tx, row.key);
      await tx.sessionState.create({
        data: { ...row, value, session_id: this.owner.sessionId, user_id: this.owner.userId },
      });
      return next;
    });
  }

  /** Returns whether there was such a value. */
  async delete(key: string): Promise<boolean> {
    const where = { ...this.where, key: JSON.stringify(key) };
    return (await this.db.prisma.sessionState.deleteMany({ where })).count > 0;
  }

  private async textOf(tx: Transaction, key: string): Promise<string | undefined> {
    return (await tx.sessionState.findFirst({ where: { ...this.where, key: JSON.stringify(key) } }))?.value;
  }

  private async parse(text: string | undefined): Promise<JsonValue | undefined> {
    return text === undefined ? undefined : readStored(text, this.tenant.id);
  }

  /** A value that replaces a larger one needs no room, so a tenant at its limit can still tidy up. */
  private async growthBy(key: string, value: JsonValue): Promise<number> {
    const { tenant_id, owner, namespace } = this.where;
    const [stored] = await this.db.prisma.$queryRaw<{ bytes: number }[]>`
      SELECT octet_length(key) + octet_length(value) AS bytes FROM session_state
      WHERE tenant_id = ${tenant_id} AND owner = ${owner} AND namespace = ${namespace} AND key = ${JSON.stringify(key)}`;
    return Buffer.byteLength(JSON.stringify(key) + stringifyJson(value)) - (stored?.bytes ?? 0);
  }

  private async checkRoomFor(tx: Transaction, key: string): Promise<void> {
    if (Buffer.byteLength(key) > MAX_KEY_BYTES) throw tooMuch(`A key may be at most ${MAX_KEY_BYTES} bytes.`);
    if ((await tx.sessionState.count({ where: this.where })) >= MAX_KEYS) {
      throw tooMuch(`At most ${MAX_KEYS} values can be kept here. Delete some first.`);
    }
    const { sessionId } = this.owner;
    if (sessionId !== null && (await tx.session.count({ where: { id: sessionId } })) === 0) {
      throw new CallFailure('not_found', 'The session has been deleted.', { recoverable: false });
    }
  }
}

function tooMuch(message: string): CallFailure {
  return new CallFailure('validation', message);
}
