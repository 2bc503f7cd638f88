// What a caller's model is offered: in a provider's format, or as the answer to a search.

import type { Caller } from '../../access/caller.js';
import type { ExportedCatalog } from '../../catalog/exports.js';
import type { CatalogQuery, SearchHits, SearchQuery } from '../../contract/catalog.js';
import type { Selector } from '../../contract/policy.js';
import { type Standing, type StandingParts, standingOfCaller } from '../standing.js';
import { offerEachAsShaped, searchTools, toolsOnOffer, withResultReader } from './offer.js';
import type { Rulebook } from './rulebook.js';

const DEFAULT_HITS = 10;

interface CatalogParts extends StandingParts {
  rulebook: Rulebook;
}

export async function exportCatalog(
  parts: CatalogParts,
  caller: Caller,
  query: CatalogQuery,
): Promise<ExportedCatalog> {
  const [standing, select] = await viewOf(parts, caller, query);
  const { rulebook } = parts;
  const tools = await withResultReader(rulebook, standing, await toolsOnOffer(rulebook, standing, select));
  return rulebook.catalog.exports.of(caller.tenant, tools, query, () =>
    offerEachAsShaped(rulebook, caller.tenant, tools),
  );
}

export async function searchCatalog(
  parts: CatalogParts,
  caller: Caller,
  query: SearchQuery,
): Promise<SearchHits> {
  const [standing, select] = await viewOf(parts, caller, query);
  const found = await searchTools(parts.rulebook, standing, query.q, query.limit ?? DEFAULT_HITS, select);
  return { data: found.map(({ name, description, score }) => ({ name, description, score })) };
}

function viewOf(
  parts: CatalogParts,
  caller: Caller,
  { select, session_id }: Pick<SearchQuery, 'select' | 'session_id'>,
): Promise<[Standing, Selector]> {
  // A key that is held to certain users need not name one, and is then offered what any user might run.
  const forAnyUser = { ...caller, userIds: session_id === undefined ? null : caller.userIds };
  return Promise.all([
    standingOfCaller(parts, forAnyUser, { session_id }, { byModel: true }),
    parts.rulebook.catalog.selector(caller.tenant, select ?? true, '/select'),
  ]);
}
