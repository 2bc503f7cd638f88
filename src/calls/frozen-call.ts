import type { StoredTool } from '../catalog/catalog.js';
import { fromColumn, type JsonObject, parseStored } from '../json/index.js';
import type { FrozenCall, Pins } from '../tool-types/tool-type.js';
import type { CallRow } from './call-row.js';

/** A call as its tool type sees it. */
export function frozenCall(call: CallRow, tool: StoredTool): FrozenCall {
  return {
    id: call.id,
    tool: call.tool,
    config: tool.config,
    pins: fromColumn<Pins>(call.pins) ?? {},
    arguments: parseStored<JsonObject>(call.arguments),
    context: fromColumn<JsonObject>(call.context) ?? {},
    subject: call.subject,
    userId: call.user_id,
    sessionId: call.session_id,
    parentId: call.parent_id,
  };
}
