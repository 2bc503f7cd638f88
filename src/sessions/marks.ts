// How a session's marks are stored and read. Each is one row of its state, which holds a JSON list with an item on
// each line, so that Postgres can add to it without parsing the items. A mark that has failed holds `null`.
import type { Mark } from '../contract/marks.js';
import { notFound } from '../contract/problem.js';
import type { Database, Rows } from '../db/database.js';
import { groupCommit } from '../db/group-commit.js';
import { totalBytes } from '../db/heavy-rows.js';
import type { JsonObject, JsonValue } from '../json/index.js';
import { readForReuse, readStored } from '../json/read.js';
import type { NamedValues } from '../policy/verdict.js';
import { type Owner, tenantOf, WEIGHT } from '../runtime/memory.js';
import { paced } from '../runtime/pacing.js';
import { recordEvents } from '../tenants/events.js';

/** Each kind has a namespace of its own, so a mark that gains or loses `values` starts afresh. */
export const ID_MARKS = 'marks:ids';
export const VALUE_MARKS = 'marks:values';
export const MARK_NAMESPACES = [ID_MARKS, VALUE_MARKS];
export const FAILED_MARK = 'null';
export const BETWEEN_ITEMS = ',\n';

/** A mark up to this size comes with its session, as any list of ids does. A larger one is read when a rule needs it. */
const SMALL_MARK_BYTES = 4096;

/** Where a mark is among its session's state. */
export interface MarkPlace {
  namespace: string;
  key: string;
}

export interface MarkRow extends MarkPlace {
  bytes: number;
  /** Null if it is not small. */
  value: string | null;
}

/** The `MarkRow`s of each row of `sessions`, as SQL. */
export const MARKS_OF_SESSION = `(
  SELECT coalesce(json_agg(mark), '[]') FROM (
    SELECT namespace, key, octet_length(value) AS bytes,
      CASE WHEN octet_length(value) <= ${SMALL_MARK_BYTES} THEN value END AS value
    FROM session_state
    WHERE tenant_id = sessions.tenant_id AND owner = sessions.id AND namespace IN ('${ID_MARKS}', '${VALUE_MARKS}')
  ) mark)`;

const READ_MARKS = {
  name: 'read_marks',
  text: `SELECT id, ${MARKS_OF_SESSION} AS marks FROM sessions
         WHERE id = ANY($1) AND (expires_at IS NULL OR expires_at > clock_timestamp())`,
};

export function placeOfMark({ name, values }: Pick<Mark, 'name' | 'values'>): MarkPlace {
  return { namespace: values === undefined ? ID_MARKS : VALUE_MARKS, key: JSON.stringify(name) };
}

/** Marks by name, as they are shown and as a call keeps them: a list, or null for one that has failed. */
export function marksAsJson({ values, failed }: NamedValues): JsonObject {
  return Object.fromEntries([...Object.entries(values), ...failed.map((name) => [name, null])]);
}

/** What a call was judged with. A declared mark that it does not have counts as failed, and is also `lacking`. */
export async function keptMarks(
  text: string | null,
  declared: readonly Mark[],
  owner: Owner,
): Promise<NamedValues & { lacking: string[] }> {
  const kept = new Map(Object.entries(text === null ? {} : await readStored<JsonObject>(text, owner)));
  const names = [...new Set(declared.map(({ name }) => name))];
  const lists = new Map(names.map((name) => [name, kept.get(name) ?? null]));
  return { ...namedValues(lists), lacking: names.filter((name) => !kept.has(name)) };
}

function namedValues(lists: Map<string, JsonValue>): NamedValues {
  return {
    values: Object.fromEntries([...lists].filter(([, list]) => list !== null)),
    failed: [...lists.keys()].filter((name) => lists.get(name) === null),
  };
}

export class MarkReader {
  /** It gives `undefined` for a session that has expired or been deleted. */
  readonly ofLiveSession: (id: string) => Promise<MarkRow[] | undefined>;
  /** The calls of a batch share their session's rows, and so one reading of each. */
  private readonly lists = new WeakMap<MarkRow, Promise<JsonValue>>();

  constructor(private readonly db: Database) {
    this.ofLiveSession = groupCommit(async (ids: string[]) => {
      const rows = await db.run<{ id: string; marks: MarkRow[] }>(READ_MARKS, [ids]);
      const byId = new Map(rows.map(({ id, marks }) => [id, marks]));
      return ids.map((id) => byId.get(id));
    });
  }

  /**
   * The declared marks of a session that has these rows. A large one is left out unless it `isNeeded`. If the owner is
   * an account, room for them is reserved in it, since they are kept until the call is stored.
   */
  async read(
    owner: Owner,
    sessionId: string,
    rows: MarkRow[],
    declared: readonly Mark[],
    isNeeded: (name: string) => boolean,
  ): Promise<NamedValues> {
    const wanted = declared.flatMap((mark) => {
      const { namespace, key } = placeOfMark(mark);
      const row = rows.find((one) => one.key === key && one.namespace === namespace);
      return row?.value === null && !isNeeded(mark.name) ? [] : { name: mark.name, row };
    });
    const unread = wanted.flatMap(({ row }) => (row?.value === null && !this.lists.has(row) ? row : []));
    if (unread.length > 0 && typeof owner !== 'string') await owner.reserve(totalBytes(unread) * WEIGHT.text);
    const lists = new Map<string, JsonValue>();
    for (const { name, row } of wanted) {
      if (row && !this.lists.has(row)) this.lists.set(row, this.listIn(owner, sessionId, row));
      lists.set(name, row ? ((await this.lists.get(row)) ?? null) : []);
    }
    return namedValues(lists);
  }

  private async listIn(owner: Owner, sessionId: string, row: MarkRow): Promise<JsonValue> {
    const { namespace, key, value, bytes } = row;
    if (value !== null) return readStored(value, owner);
    await paced(owner, bytes);
    const where = { tenant_id: tenantOf(owner), owner: sessionId, namespace, key };
    const stored = await this.db.prisma.sessionState.findFirst({ where });
    // If it has gone since, its session may have gone too, so it must not pass for empty.
    return readForReuse(stored?.value ?? FAILED_MARK, owner);
  }
}

/** Empties a mark, also one that has failed. */
export async function clearMark(
  db: Database,
  { tenant_id, id }: Pick<Rows.Session, 'tenant_id' | 'id'>,
  name: string,
  { actor, declared }: { actor: string; declared: readonly Mark[] },
): Promise<void> {
  await db.prisma.$transaction(async (tx) => {
    const where = { tenant_id, owner: id, namespace: { in: MARK_NAMESPACES }, key: JSON.stringify(name) };
    const { count } = await tx.sessionState.deleteMany({ where });
    if (count === 0 && !declared.some((mark) => mark.name === name)) throw notFound('mark', name);
    await recordEvents(tx, tenant_id, actor, [{ type: 'session.mark_cleared', id, data: { mark: name } }]);
  });
}
