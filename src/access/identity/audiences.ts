// Which tenant a token is for. Nothing that one tenant stores later brings it another's tokens.
import { LRUCache } from 'lru-cache';
import { Problem } from '../../contract/problem.js';
import type { Database, Rows, Transaction } from '../../db/database.js';

const TENANT_ID = /ten_[0-9a-z]{26}/;
const AUDIENCES_PER_TENANT = 50;
const AUDIENCES_PER_TOKEN = 50;
/** Keycloak's own clients, and Auth0's userinfo endpoint. Such an audience says nothing of whom a token is for. */
const ADDED_BY_ISSUERS = /^(account|broker|realm-management|https?:\/\/.*\/userinfo)$/;
/** A reservation ends only with its tenant, whose tokens are refused from then on anyway. */
const REMEMBER_MS = 10_000;

function tenantNamedIn(audience: string): string | undefined {
  return TENANT_ID.exec(audience)?.[0];
}

/** Keeps an issuer's audience for the first tenant that asks. One that holds a tenant's id needs no keeping. */
export async function reserveAudience(
  tx: Transaction,
  tenantId: string,
  { issuer, audience }: { issuer: string; audience: string },
): Promise<void> {
  let owner = tenantNamedIn(audience);
  if (owner === undefined) {
    const data = { issuer, audience, tenant_id: tenantId };
    await tx.identityAudience.createMany({ data, skipDuplicates: true });
    owner = (await tx.identityAudience.findFirst({ where: { issuer, audience } }))?.tenant_id;
  }
  const fix = `Use an audience that holds your tenant's id, such as "toolbooth-${tenantId}", or set "prefixed": true and send tokens as "${tenantId}:<token>".`;
  if (owner !== tenantId) throw new Problem('conflict', `This audience belongs to another tenant. ${fix}`);
  if ((await tx.identityAudience.count({ where: { tenant_id: tenantId } })) > AUDIENCES_PER_TENANT) {
    throw new Problem('conflict', `A tenant can reserve ${AUDIENCES_PER_TENANT} audiences. ${fix}`);
  }
}

export type TenantFinder = (issuer: string, audiences: string[]) => Promise<string | undefined>;

export function tenantFinder(db: Database): TenantFinder {
  const known = new LRUCache<string, string>({ max: 10_000, ttl: REMEMBER_MS });
  return async (issuer, audiences) => {
    const considered = audiences.slice(0, AUDIENCES_PER_TOKEN);
    const key = [issuer, ...considered].join('\n');
    const found = audiences.map(tenantNamedIn).find(Boolean) ?? known.get(key);
    if (found || key.includes('\0')) return found;
    const rows = await db.prisma.identityAudience.findMany({
      where: { issuer, audience: { in: considered } },
    });
    const owner = ownerAmong(considered.flatMap((each) => rows.filter(({ audience }) => audience === each)));
    if (owner) known.set(key, owner);
    return owner;
  };
}

/**
 * The owner of a token's first reserved audience. Any tenant could reserve one that stands before the real owner's, so
 * a reservation never takes a token from an older one.
 */
function ownerAmong(reserved: Rows.IdentityAudience[]): string | undefined {
  const specific = reserved.filter(({ audience }) => !ADDED_BY_ISSUERS.test(audience));
  const [first, ...others] = specific.length > 0 ? specific : reserved;
  if (!first) return undefined;
  if (
    others.every(
      ({ tenant_id, created_at }) => tenant_id === first.tenant_id || created_at > first.created_at,
    )
  )
    return first.tenant_id;
  throw new Problem(
    'unauthenticated',
    'The audiences of this token belong to several tenants. Send it as "<tenant id>:<token>".',
  );
}
