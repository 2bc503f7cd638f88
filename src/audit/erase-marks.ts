// Erases the values in the marks of sessions that go on. Such a mark fails, since an empty one would tell the rules
// that the model was shown nothing. Ids are no payload, and stay.
import type { Database } from '../db/database.js';
import { Prisma } from '../db/generated/client.js';
import { changeInParts } from '../db/in-parts.js';
import { FAILED_MARK, VALUE_MARKS } from '../sessions/marks.js';

/** A session with no user of its own may serve several, and its marks do not say whose each value is. */
export async function eraseSharedMarks(db: Database, tenant_id: string, userId: string): Promise<void> {
  const served = Prisma.sql`EXISTS (
    SELECT FROM listed_calls WHERE tenant_id = ${tenant_id} AND session_id = mark.owner AND user_id = ${userId})`;
  await failMarks(db, tenant_id, served);
  // The other users' calls in those sessions keep the marks that they were judged with.
  await changeInParts(
    ({ after, take }) => db.prisma.$queryRaw<{ id: string }[]>`
      SELECT id FROM calls WHERE tenant_id = ${tenant_id} AND id > ${after} AND marks IS NOT NULL
        AND user_id IS DISTINCT FROM ${userId}
        AND session_id IN (SELECT session_id FROM listed_calls WHERE tenant_id = ${tenant_id} AND user_id = ${userId})
      ORDER BY id LIMIT ${take}`,
    (ids) => db.prisma.call.updateMany({ where: { tenant_id, id: { in: ids } }, data: { marks: null } }),
  );
}

/** Those that no call has added to since `cutoff`. */
export async function eraseOldMarks(db: Database, tenant_id: string, cutoff: Date): Promise<void> {
  await failMarks(db, tenant_id, Prisma.sql`mark.updated_at < ${cutoff}`);
}

function failMarks(db: Database, tenant_id: string, which: Prisma.Sql): Promise<number> {
  const chosen = Prisma.sql`tenant_id = ${tenant_id} AND namespace = ${VALUE_MARKS} AND value <> ${FAILED_MARK} AND ${which}`;
  return changeInParts(
    ({ after, take }) => db.prisma.$queryRaw<{ id: string }[]>`
      SELECT DISTINCT owner AS id FROM session_state mark WHERE ${chosen} AND owner > ${after} ORDER BY 1 LIMIT ${take}`,
    (ids) => db.prisma.$executeRaw`
      UPDATE session_state mark SET value = ${FAILED_MARK} WHERE ${chosen} AND owner = ANY (${ids})`,
  );
}
