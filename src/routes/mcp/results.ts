// A call as an MCP tool result.

import type { CallRow } from '../../calls/call-row.js';
import { MISFIT_WARNING } from '../../calls/end/result.js';
import { callForModel } from '../../calls/read/for-model.js';
import { toolOf } from '../../calls/read/stored-call.js';
import { escapesSelectors } from '../../catalog/always-available.js';
import type { Catalog } from '../../catalog/catalog.js';
import { CallFailure } from '../../contract/call-error.js';
import type { Call } from '../../contract/calls.js';
import { isFinal } from '../../contract/statuses.js';
import { writeResult } from '../../formats/index.js';
import { fileOf } from '../../formats/result-text.js';
import { isJsonObject, type JsonObject, type JsonValue } from '../../json/index.js';
import { asTextIfLarge } from '../../json/read.js';
import { stopJoining } from './joining.js';
import type { McpRequest } from './request.js';

const NOT_A_FAILURE =
  'The call succeeded, so do not repeat it. It is marked as an error only because its result is not in the form of its output schema.';

/** Use it only when the result will be sent: a final one ends the joining of repeats. */
export async function deliver(asked: McpRequest, row: CallRow): Promise<object> {
  const call = await callForModel(asked.services.catalog, row);
  const result = await withinOutputSchema(asked, row, call, writeResult('mcp', { tool: call.tool }, call));
  for (const id of await endingsTold(asked.services.catalog, row, call))
    await stopJoining(asked.services.db, row, id);
  const content = await asTextIfLarge(result.content as JsonValue[]);
  return { ...result, content, _meta: { 'toolbooth/call': { id: call.id, status: call.status } } };
}

/** The calls whose end this result tells: itself, or the one that call_status or read_result was asked about. */
async function endingsTold(
  catalog: Catalog,
  row: CallRow,
  { id, status, result, arguments: args }: Call,
): Promise<string[]> {
  if (!isFinal(status)) return [];
  if (status !== 'completed' || !escapesSelectors(await toolOf(catalog, row))) return [id];
  const isOpen = isJsonObject(result) && 'note' in result && 'status' in result;
  return isOpen || !isJsonObject(args) ? [id] : [id, String(args.call_id)];
}

/** A host that was given an output schema discards a success without structured content that fits it. */
async function withinOutputSchema(
  { services: { catalog, rulebook }, caller }: McpRequest,
  row: CallRow,
  call: Call,
  result: JsonObject,
): Promise<JsonObject> {
  const { structuredContent, ...unstructured } = result;
  const fits = !call.warnings.some((warning) => warning.startsWith(MISFIT_WARNING));
  if ((fits && structuredContent !== undefined) || result.isError) return result;
  const tool = await toolOf(catalog, row);
  // A shaped tool is listed with no output schema.
  if ((await rulebook.resultTerms(caller.tenant, tool))?.shape) return result;
  const resolved = await catalog.resolve(caller.tenant, tool, row.pins).catch((error) => {
    if (!(error instanceof CallFailure)) throw error;
  });
  if (resolved?.outputSchema?.type !== 'object') return result;
  // A file has no structured content, unless the schema describes one.
  const file = fits && fileOf(call);
  if (file) return { ...result, structuredContent: file };
  const note = call.status === 'completed' ? [{ type: 'text', text: NOT_A_FAILURE }] : [];
  return { ...unstructured, content: [...note, ...(result.content as JsonValue[])], isError: true };
}
