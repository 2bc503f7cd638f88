import type { Call } from '../contract/calls.js';
import { isJsonObject, type JsonObject, parseJson, parseStored, stringifyJson } from '../json/index.js';
import type { CallRow } from './call-row.js';
import type { Engine } from './engine.js';
import { toolOf } from './gate/recheck.js';
import { showCall } from './show.js';

/**
 * A call with its JSON parsed, for code that tells a model about it. A model is told the arguments of an edited
 * call, so there the fixed ones are left out.
 */
export async function callForModel(engine: Engine, row: CallRow): Promise<Call> {
  const call = parseStored<Call>(stringifyJson(showCall(row)));
  if (!call.edited) return call;
  const { fixed = {} } = await toolOf(engine, row);
  const unfixed = (args: unknown): JsonObject => {
    // A call that reached a reviewer had arguments that could be read.
    const read = typeof args === 'string' && args.trim() !== '' ? parseJson(args) : args;
    const members = Object.entries(isJsonObject(read) ? read : {});
    return Object.fromEntries(members.filter(([name]) => !Object.hasOwn(fixed, name)));
  };
  return {
    ...call,
    arguments: unfixed(call.arguments),
    proposed_arguments: unfixed(call.proposed_arguments),
  };
}
