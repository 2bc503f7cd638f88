// A tenant's pauses, and which of them covers a call. What that does to the call is in `calls/dispatch/pausing.ts`.
import { LIMITS } from '../contract/limits.js';
import type { Pause, Paused, PauseInput } from '../contract/pauses.js';
import type { Selector } from '../contract/policy.js';
import { invalidField, Problem } from '../contract/problem.js';
import type { Rows } from '../db/database.js';
import { fromColumn, parseStored, stringifyJson, toColumn } from '../json/index.js';
import { choiceOf, selects } from '../policy/selector.js';
import type { Author, Stored } from '../tenants/change-config.js';
import { type Name, NamedTable, type Write } from '../tenants/named-table.js';
import type { Platform } from '../tenants/platform.js';
import type { Tenant } from '../tenants/tenant.js';
import { escapesSelectors } from './always-available.js';
import type { Catalog, ToolSummary } from './catalog.js';

type StoredPause = Pause & { tools: Selector };

export const pauses = new NamedTable<Rows.Pause, Pause>({
  kind: 'pause',
  table: 'pauses',
  model: (client) => client.pause,
  show: showPause,
});

export async function putPause(
  catalog: Catalog,
  author: Author & { tenant: Tenant },
  write: Write<PauseInput>,
): Promise<Stored<Pause>> {
  const { tenant } = author;
  const { tools, subjects, reason } = write.input;
  const selector = await catalog.selector(tenant, tools, '/tools');
  const [all, toolsets] = await Promise.all([catalog.all(tenant), catalog.toolsets(tenant)]);
  // In an incident, a misspelt name must not look like a pause that works.
  if (selector !== true && ![...all.values()].some((tool) => selects(selector, tool, toolsets)))
    throw invalidField('/tools', 'It chooses no tool, so nothing would be paused.', 'invalid_selector');
  return pauses.put(catalog.platform, author, write, {
    async columns(before, { tx, recheckWaitingCalls }) {
      if (!before && (await tx.pause.count({ where: { tenant_id: tenant.id } })) >= LIMITS.pauses)
        throw new Problem(
          'conflict',
          `A tenant may have ${LIMITS.pauses} pauses. Widen one, or resume some.`,
        );
      await tx.tenant.update({ where: { id: tenant.id }, data: { has_pauses: true } });
      recheckWaitingCalls();
      return {
        tools: stringifyJson(selector),
        subjects: toColumn(subjects),
        reason: stringifyJson(reason),
        created_by: before?.created_by ?? author.subject,
      };
    },
  });
}

export function deletePause(platform: Platform, author: Author, at: Name): Promise<void> {
  return pauses.delete(platform, author, at, (_pause, change) => change.recheckWaitingCalls());
}

/** The oldest pause that covers this subject's calls of this tool. A model can always ask how its calls stand. */
export async function pauseFor(
  catalog: Catalog,
  tenant: Tenant,
  tool: ToolSummary,
  subject: string,
): Promise<Pause | undefined> {
  if (!tenant.hasPauses || escapesSelectors(tool)) return undefined;
  const load = async (): Promise<StoredPause[]> => {
    const orderBy = [{ created_at: 'asc' }, { name: 'asc' }] as const;
    const where = { tenant_id: tenant.id };
    return (await catalog.platform.db.prisma.pause.findMany({ where, orderBy: [...orderBy] })).map(showPause);
  };
  const all = await tenant.memo('pauses', load);
  const toolsets = await catalog.toolsets(tenant);
  return all.find(
    ({ tools, subjects }) =>
      (subjects?.includes(subject) ?? true) && choiceOf(tools, tool, toolsets) !== false,
  );
}

/** What a call's `pause` column says of it. */
export function pauseText(pause: Pause | undefined): string | undefined {
  return pause && stringifyJson({ name: pause.name, reason: pause.reason } satisfies Paused);
}

function showPause(row: Rows.Pause): StoredPause {
  return {
    name: row.name,
    tools: parseStored<Selector>(row.tools),
    subjects: fromColumn<string[]>(row.subjects) ?? null,
    reason: parseStored<string>(row.reason),
    version: row.version,
    created_by: row.created_by,
    created_at: row.created_at.toISOString(),
    updated_at: row.updated_at.toISOString(),
  };
}
