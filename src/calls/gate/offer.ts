// Which tools a caller could put before a model.

import { isOpenTo } from '../../access/rights.js';
import { escapesSelectors } from '../../catalog/always-available.js';
import type { Catalog } from '../../catalog/catalog.js';
import { type Tools, toolsWhere } from '../../catalog/listings.js';
import type { SearchableTool } from '../../catalog/search/index.js';
import { bytesOfAll, type StoredTool, type ToolSummary, type VersionRef } from '../../catalog/versions.js';
import { CallFailure } from '../../contract/call-error.js';
import { LIMITS } from '../../contract/limits.js';
import type { Selector } from '../../contract/policy.js';
import { stringifyJson } from '../../json/index.js';
import { couldRun } from '../../policy/evaluate.js';
import { shapeFor } from '../../policy/results/shape.js';
import { precompileRules } from '../../policy/rules.js';
import { selects } from '../../policy/selector.js';
import { sha256 } from '../../runtime/digest.js';
import { type MemoryAccount, WEIGHT } from '../../runtime/memory.js';
import { withoutProperties } from '../../schema/index.js';
import type { Tenant } from '../../tenants/tenant.js';
import type { OfferedTool } from '../../tool-types/host.js';
import type { Resolved } from '../../tool-types/tool-type.js';
import type { Standing } from '../standing.js';
import type { Rulebook } from './rulebook.js';

const READ_RESULT = 'read_result';
const POINTER_BYTES = 8;

// Derived from an immutable thing alone, and gone when that is.
const offers = new WeakMap<Resolved, OfferedTool>();

/** Tells the tools that this standing could ever get to run. */
export async function offerFilter(
  rulebook: Rulebook,
  standing: Standing,
): Promise<(tool: ToolSummary) => boolean> {
  const { tenant, session, subject, userId } = standing;
  const policy = await rulebook.policy(tenant);
  const toolsets = await rulebook.catalog.toolsets(tenant);
  const layers = await rulebook.layers(standing);
  await precompileRules([policy, ...layers]);
  const rulesOnly = layers.map(({ source, rules }) => ({ source, rules }));
  // Without a user or a session, the call may yet name one. It may also add to the context, so that is never known.
  const known = { subject, ...(userId !== null && { userId }), ...(session && { session }) };
  return (tool) =>
    !(tool.hidden && standing.byModel) &&
    isOpenTo(tool, subject) &&
    couldRun(policy, tool, escapesSelectors(tool) ? rulesOnly : layers, toolsets, known);
}

/** A tool as a model sees it; null if a reference of its is broken. */
export async function offer(catalog: Catalog, tenant: Tenant, tool: StoredTool): Promise<OfferedTool | null> {
  const resolved = await catalog.resolve(tenant, tool).catch((error) => {
    if (!(error instanceof CallFailure)) throw error;
  });
  if (!resolved) return null;
  const { inputSchema, outputSchema } = resolved;
  const offered = offers.get(resolved) ?? {
    name: tool.name,
    displayName: tool.display_name ?? null,
    description: tool.description,
    type: tool.type,
    risk: tool.risk,
    idempotent: tool.idempotent,
    deferred: tool.deferred,
    runner: tool.runner,
    inputSchema: tool.fixed ? withoutProperties(inputSchema, Object.keys(tool.fixed)) : inputSchema,
    outputSchema,
  };
  offers.set(resolved, offered);
  return offered;
}

/** In the order of their names. A deferred tool is among them only once the session has activated it. */
export async function toolsOnOffer(
  rulebook: Rulebook,
  standing: Standing,
  select: Selector = true,
): Promise<ToolSummary[]> {
  const { tenant, subject, keyId, userId, session, layers, byModel } = standing;
  // An agent asks before every turn, and trying each rule on each tool costs more than a call does.
  const view = sha256(stringifyJson([subject, keyId, userId, session, layers, byModel, select]));
  const usable = await rulebook.memo(
    tenant,
    `usable tools ${view}`,
    () => usableTools(rulebook, standing, select),
    ({ length }) => length * POINTER_BYTES,
  );
  if (!usable.some(({ deferred }) => deferred)) return usable;
  const activated = await rulebook.activatedTools(standing);
  return usable.filter(({ name, deferred }) => !deferred || activated.has(name));
}

async function usableTools(rulebook: Rulebook, standing: Standing, select: Selector): Promise<ToolSummary[]> {
  const { tenant } = standing;
  const [tools, toolsets, mayUse] = await Promise.all([
    rulebook.catalog.all(tenant),
    rulebook.catalog.toolsets(tenant),
    offerFilter(rulebook, standing),
  ]);
  return toolsWhere(tenant.id, tools, (tool) => selects(select, tool, toolsets) && mayUse(tool));
}

/** Reads these tools a few at a time, and leaves out any that has a broken reference. */
export async function* offerEach(
  catalog: Catalog,
  tenant: Tenant,
  tools: readonly VersionRef[],
): AsyncIterable<OfferedTool> {
  for await (const tool of catalog.versions.each(tenant.id, tools)) {
    const offered = await offer(catalog, tenant, tool);
    if (offered) yield offered;
  }
}

/** As `offerEach`, for MCP hosts. They check results against output schemas, which a shaped result no longer fits. */
export async function* offerEachAsShaped(
  rulebook: Rulebook,
  tenant: Tenant,
  tools: readonly ToolSummary[],
): AsyncIterable<OfferedTool> {
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  for await (const offered of offerEach(rulebook.catalog, tenant, tools)) {
    const tool = byName.get(offered.name);
    const isShaped = tool && offered.outputSchema && (await rulebook.resultTerms(tenant, tool))?.shape;
    yield isShaped ? { ...offered, outputSchema: undefined } : offered;
  }
}

/** Adds `read_result` if a `max_chars` covers any of these tools, since a result that is cut points the model to it. */
export async function withResultReader(
  rulebook: Rulebook,
  standing: Standing,
  tools: ToolSummary[],
): Promise<ToolSummary[]> {
  const { tenant } = standing;
  const cutting = (await rulebook.policy(tenant)).results?.filter(({ max_chars }) => max_chars) ?? [];
  if (cutting.length === 0 || tools.some(({ name }) => name === READ_RESULT)) return tools;
  const toolsets = await rulebook.catalog.toolsets(tenant);
  const reader = await rulebook.catalog.find(tenant, READ_RESULT);
  if (!reader || !tools.some((tool) => shapeFor(cutting, tool, toolsets))) return tools;
  if (!(await offerFilter(rulebook, standing))(reader)) return tools;
  return [...tools, reader].sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** All of the tools on offer at once, for a running call. */
export async function offeredTools(
  rulebook: Rulebook,
  standing: Standing,
  memory: MemoryAccount,
  select?: Selector,
): Promise<OfferedTool[]> {
  const tools = await toolsOnOffer(rulebook, standing, select);
  if (bytesOfAll(tools) > LIMITS.toolPageBytes) {
    const message = `The ${tools.length} tools on offer are over ${LIMITS.toolPageBytes / 2 ** 20} MiB, which no model can read.`;
    throw new CallFailure('dependency', message, {
      recoverable: false,
      hint: 'An admin must narrow `tools`, or mark some `deferred`.',
    });
  }
  await memory.reserve(bytesOfAll(tools) * WEIGHT.text);
  const offered: OfferedTool[] = [];
  for await (const tool of offerEach(rulebook.catalog, standing.tenant, tools)) offered.push(tool);
  return offered;
}

type FoundTool = OfferedTool & { score: number };

export async function searchTools(
  rulebook: Rulebook,
  standing: Standing,
  query: string,
  limit: number,
  select: Selector = true,
): Promise<FoundTool[]> {
  const { tenant } = standing;
  const [tools, toolsets, mayUse] = await Promise.all([
    rulebook.catalog.all(tenant),
    rulebook.catalog.toolsets(tenant),
    offerFilter(rulebook, standing),
  ]);
  const { catalog } = rulebook;
  const index = await catalog.searchIndexes.of(tenant.id, tools, () => searchable(catalog, tenant, tools));
  const toolNamed = (name: string): ToolSummary => tools.get(name) as ToolSummary;
  const isWanted = (name: string): boolean =>
    selects(select, toolNamed(name), toolsets) && mayUse(toolNamed(name));
  const scores = new Map(index.search(query, limit, isWanted).map(({ name, score }) => [name, score]));
  const found: FoundTool[] = [];
  for await (const tool of offerEach(catalog, tenant, [...scores.keys()].map(toolNamed)))
    found.push({ ...tool, score: scores.get(tool.name) ?? 0 });
  return found;
}

async function* searchable(catalog: Catalog, tenant: Tenant, tools: Tools): AsyncIterable<SearchableTool> {
  const shown = [...tools.values()].filter(({ hidden }) => !hidden);
  for await (const { name, description, inputSchema } of offerEach(catalog, tenant, shown))
    yield { name, description, inputSchema, category: tools.get(name)?.category ?? '' };
}
