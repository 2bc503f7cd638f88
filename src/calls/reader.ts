import type { Database } from '../db/database.js';
import { groupCommit } from '../db/group-commit.js';
import { type CallRow, columnsOf } from './call-row.js';

interface Wanted {
  id: string;
  /** Skips the row while it still has this status. */
  unless?: string;
}

const READ_CALLS = {
  name: 'read_calls',
  text: `
    SELECT wanted.number::int, c.* FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS wanted(id, unless, number),
    LATERAL (
      SELECT ${columnsOf('calls')} FROM calls
      WHERE id = wanted.id AND status IS DISTINCT FROM wanted.unless LIMIT 1
    ) c`,
};

/** Reads single calls. Reads that arrive together share a statement. */
export class CallReader {
  private readonly read: (wanted: Wanted) => Promise<CallRow | undefined>;

  constructor(db: Database) {
    this.read = groupCommit(async (wanted: Wanted[]) => {
      const values = [wanted.map(({ id }) => id), wanted.map(({ unless }) => unless)];
      const rows = await db.run<CallRow & { number: number }>(READ_CALLS, values);
      const byNumber = new Map(rows.map((row) => [row.number, row]));
      return wanted.map((_, index) => byNumber.get(index + 1));
    });
  }

  async find(tenantId: string, id: string): Promise<CallRow | undefined> {
    const call = await this.read({ id });
    return call?.tenant_id === tenantId ? call : undefined;
  }

  /** The call as it is now, or the same row if its status has not changed. That costs no payload. */
  async latest(call: CallRow): Promise<CallRow> {
    return (await this.read({ id: call.id, unless: call.status })) ?? call;
  }
}
