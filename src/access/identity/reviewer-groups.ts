import type { Database } from '../../db/database.js';
import { readInParts } from '../../db/in-parts.js';
import type { Tenant } from '../../tenants/tenant.js';
import { findIdentity } from './store.js';

/** The groups that anyone could vote for. An identity's are whatever its tokens say, so with one they are not known. */
export async function groupsOfReviewers(db: Database, tenant: Tenant): Promise<Set<string> | undefined> {
  if (await findIdentity(db, tenant)) return undefined;
  return tenant.memo('groups of reviewers', async () => {
    const reviewing = { revoked_at: null, role: { in: ['admin', 'reviewer'] }, groups: { isEmpty: false } };
    const keys = await readInParts(
      ({ after, take }) =>
        db.prisma.apiKey.findMany({
          where: { tenant_id: tenant.id, id: { gt: after }, ...reviewing },
          select: { id: true, groups: true },
          orderBy: { id: 'asc' },
          take,
        }),
      (key) => key.id,
    );
    return new Set(keys.flatMap(({ groups }) => groups));
  });
}
