import { actingFor, type Caller, maySee, sessionFor, visibleTo } from '../access/caller.js';
import { metadataText } from '../contract/metadata.js';
import { notFound, Problem } from '../contract/problem.js';
import type { Session, SessionInput, SessionQuery } from '../contract/sessions.js';
import type { Page, Spliced } from '../contract/shapes.js';
import type { Database, Rows, Statement } from '../db/database.js';
import { Prisma } from '../db/generated/client.js';
import { groupCommit } from '../db/group-commit.js';
import { readHeavyPage } from '../db/heavy-rows.js';
import { deleteInParts } from '../db/in-parts.js';
import { rowsFor } from '../db/page.js';
import { bytesOf } from '../db/payloads.js';
import { JsonText, stringifyJson } from '../json/index.js';
import { sha256 } from '../runtime/digest.js';
import { newId } from '../runtime/ids.js';
import { type MemoryAccount, WEIGHT } from '../runtime/memory.js';
import { paced } from '../runtime/pacing.js';
import { hasPassed, secondsFromNow, timeText } from '../runtime/time.js';
import { recordEvents } from '../tenants/events.js';
import { shareIsFull } from '../tenants/memory-share.js';
import { currentPolicy } from '../tenants/policies.js';
import {
  type LoadVocabulary,
  restrictionBytes,
  showRestrictions,
  storeRestrictions,
} from '../tenants/restrictions.js';
import { withStorage } from '../tenants/stored-bytes.js';
import { sessionNamed } from './external-id.js';
import { MARKS_OF_SESSION, type MarkRow } from './marks.js';

const PAYLOADS = ['context', 'tools', 'rules', 'metadata'] as const;

/** A session up to this size is read whole in the shared statement. A larger one is read only if there is room for it. */
const SMALL_BYTES = 16 * 1024;

const readSessions = (more = ''): string => `
  SELECT id, tenant_id, subject, external_id, user_id, mode, expires_at, created_at, bytes,
    ${PAYLOADS.map((column) => `CASE WHEN bytes <= ${SMALL_BYTES} THEN ${column} END AS ${column}`)}${more}
  FROM sessions, LATERAL (SELECT ${bytesOf(PAYLOADS)}) size (bytes) WHERE id = ANY($1)`;
const READ_SESSIONS = { name: 'read_sessions', text: readSessions() };
const READ_WITH_MARKS = {
  name: 'read_sessions_with_marks',
  text: readSessions(`, ${MARKS_OF_SESSION} AS marks`),
};

/** It has its marks only if a request acts in it, and the tenant's policy declares any. */
export type SessionRow = Rows.Session & { marks?: MarkRow[] };

/** A session whose payloads may not have been read. */
export type SessionHead = Omit<SessionRow, (typeof PAYLOADS)[number]> & { bytes: number };
type ReadSession = (id: string) => Promise<SessionHead | undefined>;

export class Sessions {
  /** Every call of a session reads it, so reads share statements. */
  private readonly byId: ReadSession;
  private readonly withMarks: ReadSession;

  constructor(private readonly db: Database) {
    const grouped = (statement: Statement): ReadSession =>
      groupCommit(async (ids: string[]) => {
        const rows = new Map((await db.run<SessionHead>(statement, [ids])).map((row) => [row.id, row]));
        return ids.map((id) => rows.get(id));
      });
    this.byId = grouped(READ_SESSIONS);
    this.withMarks = grouped(READ_WITH_MARKS);
  }

  /** Makes a session, unless the subject has a live one with that `external_id`. */
  async open(
    caller: Caller,
    input: SessionInput,
    vocabulary: LoadVocabulary,
    memory: MemoryAccount,
  ): Promise<{ session: Rows.Session; isNew: boolean }> {
    const named = await sessionNamed(this.db, caller, input, vocabulary, (id) =>
      this.read(caller, id, memory),
    );
    const session = named ?? (await this.create(caller, input, vocabulary));
    return session ? { session, isNew: !named } : this.open(caller, input, vocabulary, memory);
  }

  /** Nothing if another request has just taken the `external_id`. */
  private async create(
    caller: Caller,
    input: SessionInput,
    vocabulary: LoadVocabulary,
  ): Promise<Rows.Session | undefined> {
    const data = {
      id: newId('sess'),
      tenant_id: caller.tenant.id,
      subject: caller.subject,
      external_id: input.external_id,
      user_id: actingFor(caller, input.user_id),
      context: stringifyJson(input.context ?? {}),
      ...(await storeRestrictions(input, vocabulary)),
      mode: input.mode,
      metadata: metadataText(input.metadata),
      expires_at: input.expires_in === undefined ? null : secondsFromNow(input.expires_in),
    };
    const bytes = Buffer.byteLength(data.context) + (data.metadata?.length ?? 0) + restrictionBytes(data);
    return withStorage(this.db, caller.tenant, bytes, () =>
      this.db.prisma.$transaction(async (tx) => {
        const [session] = await tx.session.createManyAndReturn({ data, skipDuplicates: true });
        if (session)
          await recordEvents(tx, data.tenant_id, caller.subject, [{ type: 'session.created', id: data.id }]);
        return session;
      }),
    );
  }

  /** The session of a caller that names none and yet needs one. It is made on first use. */
  async standing(caller: Caller): Promise<SessionHead> {
    const userId = actingFor(caller, caller.userIds?.length === 1 ? caller.userIds[0] : null);
    const holder = JSON.stringify([caller.tenant.id, caller.keyId, caller.subject, userId]);
    const id = `sess_${sha256(holder).slice(0, 26)}`;
    const known = await this.byId(id);
    if (known) return known;
    const data = { id, tenant_id: caller.tenant.id, subject: caller.subject, user_id: userId, context: '{}' };
    await this.db.prisma.session.createMany({ data, skipDuplicates: true });
    return this.find(caller, id);
  }

  async find(caller: Caller, id: string, readRow = this.byId): Promise<SessionHead> {
    const row = await readRow(id);
    if (row?.tenant_id !== caller.tenant.id || !maySee(caller, { ...row, session_id: id })) {
      throw notFound('session', id);
    }
    return row;
  }

  async read(caller: Caller, id: string, memory: MemoryAccount, readRow = this.byId): Promise<SessionRow> {
    const head = await this.find(caller, id, readRow);
    if (head.bytes <= SMALL_BYTES) return head as SessionHead & SessionRow;
    if (!memory.tryReserve(head.bytes * WEIGHT.text)) throw shareIsFull();
    await paced(memory, head.bytes);
    const whole = await this.db.prisma.session.findFirst({ where: { tenant_id: head.tenant_id, id } });
    if (!whole) throw notFound('session', id);
    return { ...whole, marks: head.marks };
  }

  /** The session that a request acts in, given the one it names. */
  async actingIn(
    caller: Caller,
    named: string | undefined,
    memory: MemoryAccount,
  ): Promise<SessionRow | null> {
    const id = sessionFor(caller, named);
    if (!id) return null;
    const { marks } = await currentPolicy(this.db, caller.tenant);
    const session = await this.read(caller, id, memory, marks ? this.withMarks : this.byId);
    if (hasPassed(session.expires_at)) {
      throw new Problem('not_found', `The session ${id} has expired. Make a new one with POST /v1/sessions.`);
    }
    return session;
  }

  async list(caller: Caller, query: SessionQuery, memory: MemoryAccount): Promise<Page<Spliced<Session>>> {
    const { db } = this;
    const { session_id, ...visible } = visibleTo(caller);
    const found = await db.prisma.session.findMany({
      where: { ...visible, id: session_id, AND: { user_id: query.user_id, id: { lt: query.cursor } } },
      select: { id: true },
      orderBy: { id: 'desc' },
      take: rowsFor(query),
    });
    const owner = { tenant_id: caller.tenant.id };
    return readHeavyPage(
      { db, memory },
      query,
      found.map(({ id }) => id),
      {
        table: 'sessions',
        key: 'id',
        owner,
        columns: PAYLOADS,
        fetch: (ids) => db.prisma.session.findMany({ where: { ...owner, id: { in: ids } } }),
        show: showSession,
      },
    );
  }

  /** Removes the session, its state and its grants. Its calls stay, and keep what they were judged under. */
  async delete(caller: Caller, id: string): Promise<void> {
    const { tenant_id } = await this.find(caller, id);
    await this.db.prisma.$transaction(async (tx) => {
      const ours = Prisma.sql`tenant_id = ${tenant_id}`;
      await deleteInParts(tx, 'session_state', Prisma.sql`${ours} AND session_id = ${id}`);
      await tx.session.deleteMany({ where: { tenant_id, id } });
      await deleteInParts(tx, 'grants', Prisma.sql`${ours} AND scope = 'session' AND holder = ${id}`);
      await recordEvents(tx, tenant_id, caller.subject, [{ type: 'session.deleted', id }]);
    });
  }
}

export function showSession(row: Rows.Session): Spliced<Session> {
  return {
    id: row.id,
    subject: row.subject,
    external_id: row.external_id,
    user_id: row.user_id,
    context: new JsonText(row.context),
    ...showRestrictions(row),
    mode: row.mode,
    metadata: new JsonText(row.metadata ?? '{}'),
    expires_at: timeText(row.expires_at),
    created_at: row.created_at.toISOString(),
  };
}
