// Stores an earlier version of a tool or the policy anew, and finds the waiting calls that were made in between.
import type { Caller } from '../access/caller.js';
import { checkDraft, warningsOnDraft } from '../calls/gate/draft.js';
import type { Rulebook } from '../calls/gate/rulebook.js';
import type { CallReader } from '../calls/read/reader.js';
import type { Catalog } from '../catalog/catalog.js';
import { briefDifferences, looseningWarnings, same } from '../catalog/changes.js';
import { definitionOf, showDefinition } from '../catalog/show.js';
import { latestVersions, storeVersions, toWrite } from '../catalog/store.js';
import { CallFailure } from '../contract/call-error.js';
import type { Policy, PolicyInput } from '../contract/policy.js';
import { invalidField, notFound, Problem } from '../contract/problem.js';
import type { Rollback, RollbackInput } from '../contract/rollbacks.js';
import type { Database, Rows } from '../db/database.js';
import { checkIfMatch } from '../tenants/change-config.js';
import { currentPolicy, policyVersion, putPolicy } from '../tenants/policies.js';

const MOST_CALLS_LISTED = 1000;

type Request = RollbackInput & { ifMatch: string | undefined };

export async function rollBackTool(
  catalog: Catalog,
  caller: Caller,
  name: string,
  request: Request,
): Promise<Rollback> {
  const { db } = catalog.platform;
  const { tenant } = caller;
  const latest = (await latestVersions(db.prisma, tenant.id, [name])).get(name);
  if (!latest) throw notFound('tool', name);
  checkIfMatch(request.ifMatch, latest.version);
  const to = versionWanted(name, request.to ?? (latest.live ? undefined : latest.version), latest.version);
  const old = await catalog.version(tenant.id, name, to);
  // As it was stored, with its literal secrets, which a PUT of what can be read would not bring back.
  const definition = definitionOf(old);
  const isChange = !latest.live || !same(definition, latest.definition);
  if (
    isChange &&
    !(await storeVersions(db, caller, [toWrite({ definition, latest, imported: latest.imported })]))
  )
    throw new Problem('conflict', `${name} has just been changed. Look at its versions, then try again.`);
  const broken = await catalog.resolve(tenant, old).then(
    () => [],
    (error: unknown) =>
      error instanceof CallFailure ? [`Its calls will fail. ${error.error.message}`] : Promise.reject(error),
  );
  return {
    from: latest.version,
    to,
    version: latest.version + Number(isChange),
    changes: briefDifferences(
      showDefinition(catalog, latest.definition),
      showDefinition(catalog, definition),
    ),
    warnings: [...looseningWarnings(latest.definition, definition), ...broken],
    ...(await waitingCalls(db, {
      tenant_id: tenant.id,
      tool: name,
      tool_version: { gt: to, lte: latest.version },
    })),
  };
}

export async function rollBackPolicy(
  parts: { db: Database; rulebook: Rulebook; reader: CallReader },
  caller: Caller,
  request: Request,
): Promise<Rollback> {
  const { db, rulebook } = parts;
  const { tenant } = caller;
  const latest = await currentPolicy(db, tenant);
  checkIfMatch(request.ifMatch, latest.version);
  const to = versionWanted('The policy', request.to, latest.version);
  const [old, next] = await Promise.all([
    policyVersion(db, tenant.id, to),
    policyVersion(db, tenant.id, to + 1),
  ]);
  // What it names may have been deleted since.
  const draft = await checkDraft(rulebook, tenant, old as PolicyInput);
  const warnings = await warningsOnDraft(parts, tenant, draft);
  const stored = await putPolicy(db, caller, draft, { ifMatch: String(latest.version) });
  const contentOf = ({ version: _version, updated_at: _updated, ...content }: Policy): object => content;
  const made = { gte: next?.updated_at ?? undefined, lte: stored.updated_at ?? undefined };
  return {
    from: latest.version,
    to,
    version: stored.version,
    changes: briefDifferences(contentOf(latest), contentOf(stored)),
    warnings,
    ...(next
      ? await waitingCalls(db, { tenant_id: tenant.id, created_at: made })
      : { held_calls: [], held_total: 0 }),
  };
}

function versionWanted(what: string, given: number | undefined, latest: number): number {
  if (given === undefined && latest < 2) throw new Problem('conflict', `${what} has no earlier version.`);
  if (given !== undefined && given > latest)
    throw invalidField('/to', `${what} has no version ${given}. Its latest is ${latest}.`);
  return given ?? latest - 1;
}

async function waitingCalls(
  { prisma }: Database,
  which: Rows.Prisma.ListedCallWhereInput,
): Promise<Pick<Rollback, 'held_calls' | 'held_total'>> {
  const where = {
    ...which,
    status: { in: ['pending_approval', 'queued'] },
  } satisfies Rows.Prisma.ListedCallWhereInput;
  const select = { id: true, tool: true, status: true };
  return {
    held_calls: await prisma.listedCall.findMany({
      where,
      select,
      orderBy: { id: 'asc' },
      take: MOST_CALLS_LISTED,
    }),
    held_total: await prisma.listedCall.count({ where }),
  };
}
