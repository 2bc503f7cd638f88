import type { StoredTool } from '../catalog/catalog.js';
import { isDense, parseStoredDense } from '../json/dense.js';
import { fromColumn, type JsonObject, type JsonValue, parseStored } from '../json/index.js';
import type { FrozenCall, Pins } from '../tool-types/tool-type.js';
import type { CallRow } from './call-row.js';

export interface Payloads extends Pick<FrozenCall, 'arguments' | 'context'> {
  state: JsonValue | undefined;
}

export function hasDensePayloads(call: CallRow): boolean {
  return isDense(call.arguments) || isDense(call.context) || isDense(call.state);
}

export function payloadsOf(call: CallRow): Payloads {
  return {
    arguments: parseStored<JsonObject>(call.arguments),
    context: fromColumn<JsonObject>(call.context) ?? {},
    state: fromColumn<JsonValue>(call.state),
  };
}

/** `payloadsOf` for a call whose payloads may be dense. */
export async function densePayloadsOf(call: CallRow): Promise<Payloads> {
  return {
    arguments: await parseStoredDense<JsonObject>(call.arguments),
    context: await parseStoredDense<JsonObject>(call.context ?? '{}'),
    state: call.state === null ? undefined : await parseStoredDense(call.state),
  };
}

/** A call as its tool type sees it. */
export function frozenCall(call: CallRow, tool: StoredTool, payloads: Payloads): FrozenCall {
  return {
    id: call.id,
    tool: call.tool,
    config: tool.config,
    pins: fromColumn<Pins>(call.pins) ?? {},
    arguments: payloads.arguments,
    context: payloads.context,
    subject: call.subject,
    userId: call.user_id,
    sessionId: call.session_id,
    parentId: call.parent_id,
  };
}
