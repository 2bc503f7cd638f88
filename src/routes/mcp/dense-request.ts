// The MCP SDK copies and checks all that it is given, on the event loop. It has no use for a call's arguments.
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import { isDense } from '../../json/dense.js';
import { isJsonObject, isWrittenAhead, type JsonValue, stringifyJson } from '../../json/index.js';

export function withoutDenseArguments(body: JsonValue): JsonValue {
  if (typeof body !== 'object' || body === null || !isWrittenAhead(body)) return body;
  const light =
    Array.isArray(body) && body.length <= LIMITS.callsPerBatch ? body.map(lighten) : lighten(body);
  if (!isDense(stringifyJson(light))) return light;
  throw new Problem('too_large', "Only a tool call's arguments may hold this many values.");
}

function lighten(message: JsonValue): JsonValue {
  if (!isJsonObject(message) || !isJsonObject(message.params) || !isJsonObject(message.params.arguments))
    return message;
  return { ...message, params: { ...message.params, arguments: {} } };
}
