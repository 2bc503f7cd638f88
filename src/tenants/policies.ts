import type { Policy } from '../contract/policy.js';
import type { Page, PageQuery, Spliced } from '../contract/shapes.js';
import type { Database, Rows, Transaction } from '../db/database.js';
import { type ListParts, readHeavyPage } from '../db/heavy-rows.js';
import { rowsFor, versionCursor } from '../db/page.js';
import { canonicalJson, parseStored, stringifyJson } from '../json/index.js';
import { DEFAULT_POLICY } from '../policy/policy.js';
import { sha256 } from '../runtime/digest.js';
import { heapBytesOf } from '../runtime/fair-cache.js';
import { type Author, changeConfig, checkIfMatch } from './change-config.js';
import type { Tenant } from './tenant.js';

const COMPILED_RULE_BYTES = 8192;

export function currentPolicy(db: Database, tenant: Tenant): Promise<Policy> {
  return tenant.memo(
    'policy',
    async () => showPolicy(await latestVersion(db.prisma, tenant.id)),
    (policy) => heapBytesOf(policy) + policy.rules.length * COMPILED_RULE_BYTES,
  );
}

/** Stores a policy that has been checked. A dry run gives it with the version that it would get. */
export async function putPolicy(
  db: Database,
  author: Author,
  { version: _version, updated_at: _updated, ...content }: Policy,
  { ifMatch, dryRun }: { ifMatch?: string; dryRun?: boolean },
): Promise<Policy> {
  const document = stringifyJson(content);
  return changeConfig(db, author, async ({ tx, record, recheckWaitingCalls }) => {
    const latest = await latestVersion(tx, author.tenant.id);
    checkIfMatch(ifMatch, latest?.version ?? 0);
    if (latest?.document === document) return showPolicy(latest);
    const version = (latest?.version ?? 0) + 1;
    if (dryRun) return { ...content, version, updated_at: null };
    const row = await tx.policyVersion.create({
      data: { tenant_id: author.tenant.id, version, document, created_by: author.subject },
    });
    const policy_hash = sha256(canonicalJson(parseStored(document)));
    record({ type: 'policy.updated', id: 'policy', data: { version, policy_hash } });
    recheckWaitingCalls();
    return showPolicy(row);
  });
}

export async function listPolicyVersions(
  parts: ListParts,
  tenant_id: string,
  query: PageQuery,
): Promise<Page<Spliced<Policy>>> {
  const { policyVersion } = parts.db.prisma;
  const found = await policyVersion.findMany({
    where: { tenant_id, version: { lt: versionCursor(query) } },
    select: { version: true },
    orderBy: { version: 'desc' },
    take: rowsFor(query),
  });
  return readHeavyPage(
    parts,
    query,
    found.map(({ version }) => version),
    {
      table: 'policy_versions',
      key: 'version',
      owner: { tenant_id },
      columns: ['document'],
      fetch: (versions) => policyVersion.findMany({ where: { tenant_id, version: { in: versions } } }),
      show: (row: Rows.PolicyVersion) => showPolicy(row),
    },
  );
}

export async function policyVersion(
  db: Database,
  tenantId: string,
  version: number,
): Promise<Policy | undefined> {
  const row = await db.prisma.policyVersion.findFirst({ where: { tenant_id: tenantId, version } });
  return row ? showPolicy(row) : undefined;
}

function latestVersion(tx: Transaction, tenantId: string): Promise<Rows.PolicyVersion | null> {
  return tx.policyVersion.findFirst({ where: { tenant_id: tenantId }, orderBy: { version: 'desc' } });
}

function showPolicy(row: Rows.PolicyVersion | null): Policy {
  if (!row) return DEFAULT_POLICY;
  return {
    ...parseStored<Policy>(row.document),
    version: row.version,
    updated_at: row.created_at.toISOString(),
  };
}
