import { offerEachAsShaped, offerFilter, toolsOnOffer } from '../../calls/gate/offer.js';
import { ALWAYS_AVAILABLE_TOOLS } from '../../catalog/always-available.js';
import { bytesOfAll, firstPage } from '../../catalog/versions.js';
import { exportTools } from '../../formats/index.js';
import { isJsonObject, type JsonObject, JsonText, stringifyJson } from '../../json/index.js';
import { readyFor } from '../../runtime/pacing.js';
import { mapInSlices } from '../../runtime/time-slice.js';
import { type McpRequest, standingOf } from './request.js';

/** Large, because some hosts read only the first page. */
const PAGE_TOOLS = 1000;

/** In the order of their names. The cursor is the last name of the page before. */
export async function listTools(
  asked: McpRequest,
  cursor = '',
): Promise<{ tools: unknown[]; nextCursor?: string }> {
  const { catalog, rulebook, memory } = asked.services;
  const standing = await standingOf(asked);
  const offered = new Map((await toolsOnOffer(rulebook, standing)).map((tool) => [tool.name, tool]));
  const mayUse = await offerFilter(rulebook, standing);
  for (const { name } of ALWAYS_AVAILABLE_TOOLS) {
    const tool = await catalog.find(standing.tenant, name);
    if (tool && mayUse(tool)) offered.set(name, tool);
  }
  const rest = [...offered.values()]
    .filter(({ name }) => name > cursor)
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const page = firstPage(rest, PAGE_TOOLS);
  await readyFor(memory, bytesOfAll(page));
  const { tenant } = standing;
  const { tools } = await exportTools(
    offerEachAsShaped(rulebook, tenant, page),
    { format: 'mcp' },
    tenant.id,
  );
  return {
    tools: await mapInSlices(tools, withFieldsAsText),
    ...(rest.length > page.length && { nextCursor: page.at(-1)?.name }),
  };
}

/** The SDK would copy and write a whole page of schemas in one step, and has no use for what is inside them. */
function withFieldsAsText(tool: JsonObject): object {
  const schemas = ['inputSchema', 'outputSchema'].flatMap((name) => {
    const schema = tool[name];
    if (!isJsonObject(schema) || schema.type !== 'object') return [];
    const members = Object.entries(schema).map(([key, value]) => [
      key,
      isJsonObject(value) ? new JsonText(stringifyJson(value)) : value,
    ]);
    return [[name, Object.fromEntries(members)]];
  });
  return { ...tool, ...Object.fromEntries(schemas) };
}
