import type { Catalog } from '../../catalog/catalog.js';
import type { ToldCall } from '../../formats/wording.js';
import { isJsonObject, type JsonObject, JsonText } from '../../json/index.js';
import { readJson, readStored } from '../../json/read.js';
import type { CallRow } from '../call-row.js';
import { resultForModel } from './inspect-result.js';
import { showCall } from './show.js';
import { toolOf } from './stored-call.js';

/** What a model is told only as JSON, or not at all, stays `JsonText`. */
const UNTOLD_OF_EDITED = new Set(['context', 'repairs']);
const UNTOLD = new Set([...UNTOLD_OF_EDITED, 'proposed_arguments']);

/**
 * A call with its JSON parsed, for code that tells a model about it. A model is told the arguments of an edited
 * call, so there the fixed ones are left out.
 */
export async function callForModel(catalog: Catalog, row: CallRow): Promise<ToldCall> {
  const call = await readCall(row);
  if (!call.edited) return call;
  const { fixed = {} } = await toolOf(catalog, row);
  const unfixed = async (args: unknown): Promise<JsonObject> => {
    // A call that reached a reviewer had arguments that could be read, or text that stood for none.
    const read = typeof args === 'string' && args.includes('{') ? await readJson(args, row.tenant_id) : args;
    const members = Object.entries(isJsonObject(read) ? read : {});
    return Object.fromEntries(members.filter(([name]) => !Object.hasOwn(fixed, name)));
  };
  return {
    ...call,
    arguments: await unfixed(call.arguments),
    proposed_arguments: await unfixed(call.proposed_arguments),
  };
}

async function readCall(row: CallRow): Promise<ToldCall> {
  const call: Record<string, unknown> = showCall({ ...row, result: null });
  const untold = row.edited ? UNTOLD_OF_EDITED : UNTOLD;
  for (const name in call) {
    const value = call[name];
    if (value instanceof JsonText && !untold.has(name))
      call[name] = await readStored(value.text, row.tenant_id, name === 'error' ? [['context']] : []);
  }
  if (row.result !== null) call.result = await resultForModel(row.result, row.tenant_id);
  call.wording = row.wording ?? undefined;
  return call as ToldCall;
}
