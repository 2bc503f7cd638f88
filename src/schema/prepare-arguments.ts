import type { Repair } from '../contract/calls.js';
import type { FieldError } from '../contract/problem.js';
import { isTooWide, TOO_WIDE } from '../contract/width.js';
import {
  isJsonObject,
  isWrittenAhead,
  type JsonObject,
  JsonSyntaxError,
  type JsonValue,
  stringifyJson,
} from '../json/index.js';
import { readJson, writtenAhead } from '../json/read.js';
import { NO_TENANT, type Owner } from '../runtime/memory.js';
import { readyFor } from '../runtime/pacing.js';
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

/** What models and their servers write for a call with no arguments. */
const NO_ARGUMENTS = ['', 'null', 'None', 'undefined'];

/** Repairs and defaults that took this long may have made a large value of their own. */
const MANY_STEPS = 10_000;
/** The room that any call is given covers this much. */
const SLIGHT_SIZE = 1024;

/**
 * Reads a call's arguments, lays `fixed` over them, repairs them, fills in defaults and validates.
 * If the owner is an account, room for what is added is reserved in it.
 */
export async function prepareArguments(
  schema: JsonObject,
  sent: JsonValue | undefined,
  fixed?: JsonObject,
  owner: Owner = NO_TENANT,
): Promise<PreparedArguments> {
  const prepared =
    typeof sent === 'string' ? await readText(sent, owner) : asArguments(sent === undefined ? {} : sent);
  if (prepared.errors.length > 0) return prepared;
  const given = prepared.arguments;
  const fixedKeys = fixed ? Object.keys(fixed) : [];
  if (fixedKeys.length > 0) {
    prepared.overridden = fixedKeys.filter((key) => Object.hasOwn(prepared.arguments, key));
    prepared.arguments = { ...prepared.arguments, ...fixed };
  }
  const run = new Evaluation(await compiled(schema), owner);
  const added = { size: fixed ? stringifyJson(fixed).length : 0 };
  prepared.errors = await perform(settle(run, prepared, added)).catch(errorsOfRefusal);
  if (added.size > SLIGHT_SIZE && typeof owner !== 'string') await readyFor(owner, added.size);
  if (prepared.arguments !== given && (isWrittenAhead(given) || run.effort.steps > MANY_STEPS)) {
    prepared.arguments = await writtenAhead(prepared.arguments, owner);
    prepared.repairs = await writtenAhead(prepared.repairs, owner);
  }
  return prepared;
}

async function readText(sent: string, owner: Owner): Promise<PreparedArguments> {
  const word = sent.trim();
  if (NO_ARGUMENTS.includes(word)) {
    const detail = `Read ${word || 'empty text'} as no arguments.`;
    const made: Repair = { pointer: '', kind: 'empty_arguments', detail };
    return { ...asArguments({}), repairs: [made] };
  }
  return readJson(sent, owner).then(asArguments, unreadable);
}

function asArguments(value: JsonValue): PreparedArguments {
  if (!isJsonObject(value)) return refused(wrongType(['object'], value));
  if (isTooWide(value)) return refused(TOO_WIDE);
  return { arguments: value, repairs: [], overridden: [], errors: [] };
}

function unreadable(error: unknown): PreparedArguments {
  if (!(error instanceof JsonSyntaxError)) throw error;
  return refused(`The arguments are not valid JSON (${error.message}). Send one complete JSON object.`);
}

function refused(detail: string): PreparedArguments {
  return { arguments: {}, repairs: [], overridden: [], errors: [{ pointer: '', detail }] };
}

/** Updates `prepared` stage by stage, so that it holds the best reading so far if a limit ends the work. */
function* settle(run: Evaluation, prepared: PreparedArguments, added: { size: number }): Work<FieldError[]> {
  const { root, hasDefaults } = run.schema;
  let valid = yield* run.check(root, prepared.arguments);
  if (!valid) {
    const { value, repairs } = yield* repair(run, prepared.arguments);
    prepared.arguments = value as JsonObject;
    prepared.repairs = prepared.repairs.concat(repairs);
    valid = repairs.length > 0 && (yield* run.check(root, value));
  }
  if (hasDefaults) {
    const filled = yield* fillDefaults(run, prepared.arguments, valid);
    prepared.arguments = filled.value;
    added.size += filled.addedSize;
    valid = filled.valid;
  }
  return valid ? [] : yield* explain(run, prepared.arguments);
}
