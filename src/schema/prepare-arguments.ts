import type { Repair } from '../contract/calls.js';
import type { FieldError } from '../contract/problem.js';
import { isJsonObject, type JsonObject, JsonSyntaxError, type JsonValue, parseJson } from '../json/index.js';
import { compiled } from './cache.js';
import { fillDefaults } from './defaults.js';
import { Evaluation } from './evaluation.js';
import { repair } from './repair.js';
import { errorsOfRefusal, explain } from './validate.js';
import { wrongType } from './wording.js';
import { perform, type Work } from './work.js';

export interface PreparedArguments {
  /** The best reading of what was sent, even with errors. The very same object if nothing changed. */
  arguments: JsonObject;
  repairs: Repair[];
  /** The fixed keys that the caller had set too. */
  overridden: string[];
  errors: FieldError[];
}

/** Reads a call's arguments, lays `fixed` over them, repairs them, fills in defaults and validates. */
export async function prepareArguments(
  schema: JsonObject,
  sent: JsonValue | undefined,
  fixed?: JsonObject,
): Promise<PreparedArguments> {
  const prepared = read(sent);
  if (prepared.errors.length > 0) return prepared;
  const fixedKeys = fixed ? Object.keys(fixed) : [];
  if (fixedKeys.length > 0) {
    prepared.overridden = fixedKeys.filter((key) => Object.hasOwn(prepared.arguments, key));
    prepared.arguments = { ...prepared.arguments, ...fixed };
  }
  const run = new Evaluation(await compiled(schema));
  prepared.errors = await perform(settle(run, prepared)).catch(errorsOfRefusal);
  return prepared;
}

function read(sent: JsonValue | undefined): PreparedArguments {
  const prepared: PreparedArguments = { arguments: {}, repairs: [], overridden: [], errors: [] };
  if (sent === undefined) return prepared;
  if (typeof sent === 'string' && sent.trim() === '') {
    prepared.repairs.push({
      pointer: '',
      kind: 'empty_arguments',
      detail: 'Read empty text as no arguments.',
    });
    return prepared;
  }
  try {
    const value = typeof sent === 'string' ? parseJson(sent) : sent;
    if (isJsonObject(value)) prepared.arguments = value;
    else prepared.errors.push({ pointer: '', detail: wrongType(['object'], value) });
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    const detail = `The arguments are not valid JSON (${error.message}). Send one complete JSON object.`;
    prepared.errors.push({ pointer: '', detail });
  }
  return prepared;
}

/** Updates `prepared` stage by stage, so that it holds the best reading so far if a limit ends the work. */
function* settle(run: Evaluation, prepared: PreparedArguments): Work<FieldError[]> {
  const { root, hasDefaults } = run.schema;
  let valid = yield* run.check(root, prepared.arguments);
  if (!valid) {
    const { value, repairs } = yield* repair(run, prepared.arguments);
    prepared.arguments = value as JsonObject;
    prepared.repairs = prepared.repairs.concat(repairs);
    valid = repairs.length > 0 && (yield* run.check(root, value));
  }
  if (hasDefaults)
    ({ value: prepared.arguments, valid } = yield* fillDefaults(run, prepared.arguments, valid));
  return valid ? [] : yield* explain(run, prepared.arguments);
}
