// A policy that is not stored, or not yet: checking it, and warning of what it would do.

import { groupsOfReviewers } from '../../access/identity/reviewer-groups.js';
import type { Policy, PolicyInput } from '../../contract/policy.js';
import type { Database } from '../../db/database.js';
import type { JsonObject } from '../../json/index.js';
import { normalizePolicy } from '../../policy/policy.js';
import { precompileRules } from '../../policy/rules.js';
import { checkSources } from '../../policy/sources.js';
import { newCountWarnings, warningsOn } from '../../policy/warnings.js';
import type { Tenant } from '../../tenants/tenant.js';
import { type CallReader, withCall } from '../read/reader.js';
import { loadCall } from '../read/stored-call.js';
import { denialNow } from './judge.js';
import type { Rulebook } from './rulebook.js';
import { argumentsOf, warningsOnFacts } from './summary-warnings.js';

const MOST_HELD_JUDGED = 1000;

interface DraftParts {
  db: Database;
  rulebook: Rulebook;
  reader: CallReader;
}

/** Refuses a policy that could not be stored. `pointer` names it in the request. */
export async function checkDraft(
  { catalog }: Rulebook,
  tenant: Tenant,
  input: PolicyInput,
  pointer = '',
): Promise<Policy> {
  await precompileRules([input]);
  await checkSources(input, (name) => catalog.find(tenant, name), pointer);
  return {
    ...normalizePolicy(input, await catalog.vocabulary(tenant), pointer),
    version: 0,
    updated_at: null,
  };
}

/** It is asked before the draft is stored, since a sweep then denies the held calls that it counts. */
export async function warningsOnDraft(parts: DraftParts, tenant: Tenant, draft: Policy): Promise<string[]> {
  const { db, rulebook } = parts;
  const { catalog } = rulebook;
  const slips = await warningsOn(draft, {
    tools: [...(await catalog.all(tenant)).values()],
    toolsets: await catalog.toolsets(tenant),
    schemaOf: ({ name }) => schemaOf(rulebook, tenant, name),
    groups: await groupsOfReviewers(db, tenant),
    confirmsUsers:
      (await db.prisma.apiKey.count({
        where: { tenant_id: tenant.id, revoked_at: null, confirms_users: true },
      })) > 0,
  });
  return [
    ...slips,
    ...(await warningsOnFacts(catalog, tenant, draft)),
    ...newCountWarnings(await rulebook.policy(tenant), draft),
    ...(await heldCallWarnings(parts, tenant, draft)),
  ];
}

async function schemaOf(
  { catalog }: Rulebook,
  tenant: Tenant,
  name: string,
): Promise<JsonObject | undefined> {
  const tool = await catalog.find(tenant, name);
  return tool && argumentsOf(catalog, tenant, tool);
}

async function heldCallWarnings(
  { db, rulebook, reader }: DraftParts,
  tenant: Tenant,
  draft: Policy,
): Promise<string[]> {
  const held = await db.prisma.call.findMany({
    where: { tenant_id: tenant.id, approval_status: 'pending' },
    select: { id: true, tenant_id: true },
    orderBy: { id: 'desc' },
    take: MOST_HELD_JUDGED + 1,
  });
  const drafted = rulebook.under(draft);
  let denials = 0;
  for (const one of held.slice(0, MOST_HELD_JUDGED)) {
    const denial = await withCall(reader, one, async (row, memory) =>
      denialNow(drafted, await loadCall(rulebook.catalog, tenant, row, memory)),
    );
    if (denial) denials++;
  }
  if (held.length > MOST_HELD_JUDGED)
    return [
      `It denies ${denials} of the newest ${MOST_HELD_JUDGED} held calls. The older ones were not tried.`,
    ];
  return denials > 0 ? [`It denies ${denials} held ${denials === 1 ? 'call' : 'calls'}.`] : [];
}
