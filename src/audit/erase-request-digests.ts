// An idempotency key holds an unsalted digest of its request, against which a guess at the arguments could be tested.
import type { Database } from '../db/database.js';
import type { Prisma } from '../db/generated/client.js';

/** In place of a digest. The key stays, so that a late retry does not run the call again. */
export const ERASED_FINGERPRINT = 'erased';

/** Starts the keys that join repeats over MCP, which are such digests themselves. It sorts after hexadecimal. */
export const JOINING_PREFIX = 'mcp';

/** For every erased call of the tenant, and for its batches that meet `erasedBatch`, a condition on `batch`. */
export async function eraseRequestDigests(
  db: Database,
  tenantId: string,
  erasedBatch: Prisma.Sql,
): Promise<void> {
  await db.prisma.$executeRaw`
    DELETE FROM idempotency_keys WHERE tenant_id = ${tenantId} AND starts_with(key, ${JOINING_PREFIX})
      AND EXISTS (SELECT FROM calls WHERE id = resource_id AND erased_at IS NOT NULL)`;
  await db.prisma.$executeRaw`
    UPDATE idempotency_keys SET fingerprint = ${ERASED_FINGERPRINT}
    WHERE tenant_id = ${tenantId} AND fingerprint <> ${ERASED_FINGERPRINT} AND (
      SELECT erased_at IS NOT NULL FROM calls WHERE id = resource_id
      UNION ALL SELECT ${erasedBatch} FROM batches batch WHERE id = resource_id
    )`;
}
