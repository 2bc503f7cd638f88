// Applies a policy's `results` and `marks` to JSON text: at once if it is short, and otherwise on a thread.
import type { Mark } from '../../contract/marks.js';
import type { Detector, Redactions } from '../../contract/results.js';
import { asMcpResult, resultText } from '../../formats/result-text.js';
import {
  type JsonObject,
  type JsonValue,
  parseStored,
  stringifyJson,
  tryParseJson,
} from '../../json/index.js';
import type { ToolFields } from '../../policy/condition.js';
import { valuesOf } from '../../policy/marks.js';
import { Redactor } from '../../policy/results/redact.js';
import { choosesFields, type Shape, shapeMcpResult, shapeValue } from '../../policy/results/shape.js';
import { onThread, ThreadLimit } from '../../runtime/threads.js';
import type { CallRow } from '../call-row.js';

/** The worst text of this length takes a few hundredths of a second. */
const SHORT_CHARACTERS = 64 * 1024;

const TOO_COSTLY = '[Withheld: shaping it as policy demands takes too much time or memory.]';

type Asking = Pick<CallRow, 'arguments' | 'context' | 'subject' | 'user_id' | 'session_id' | 'session_mode'>;

/** All of it is plain data, and its JSON is text, since an exact number would lose its class on the way to a thread. */
export interface ShapingTask {
  result: string;
  shape: Shape | undefined;
  /** The marks that have `values`, and the call that those read. */
  marking: { marks: Mark[]; tool: ToolFields; call: Asking } | undefined;
}

export interface Shaped {
  json: string;
  found: Redactions;
}

export interface ShapedResult extends Shaped {
  /** What `valuesOf` gives for the result as it came. */
  values: Map<string, string[] | null>;
}

const shapeOnThread = onThread(import.meta.url, shapeShortResult);
const redactOnThread = onThread(import.meta.url, redactShortJson);

export async function shapeResult(task: ShapingTask, tenantId: string): Promise<ShapedResult> {
  const { result, shape, marking } = task;
  const changes = shape !== undefined && (choosesFields(shape) || shape.redact.length > 0);
  if (!changes && !marking) return { json: result, found: {}, values: new Map() };
  const read = marking ? marking.call.arguments.length + (marking.call.context?.length ?? 0) : 0;
  const needed = { result, shape: changes ? shape : undefined, marking };
  if (result.length + read <= SHORT_CHARACTERS) return shapeShortResult(needed);
  return shapeOnThread(tenantId, needed).catch((error) => ({
    ...withheldAt(error),
    ...(!changes && { json: result }),
    values: new Map(marking?.marks.map(({ name }) => [name, null])),
  }));
}

/** For a thread, and for text whose length the caller has bounded. */
export function shapeShortResult({ result, shape, marking }: ShapingTask): ShapedResult {
  const value = parseStored(result);
  const values = marking ? valuesFor(marking, value) : new Map();
  if (!shape) return { json: result, found: {}, values };
  const redactor = new Redactor(shape.redact);
  const mcp = asMcpResult(value);
  const shaped = mcp ? shapeMcpResult(mcp, shape, redactor) : shapeValue(value, shape, redactor);
  return { json: stringifyJson(shaped), found: redactor.found, values };
}

function valuesFor(
  { marks, tool, call }: NonNullable<ShapingTask['marking']>,
  result: JsonValue,
): ShapedResult['values'] {
  const variables = {
    tool,
    args: parseStored<JsonObject>(call.arguments),
    context: parseStored<JsonObject>(call.context ?? '{}'),
    session: call.session_id === null ? null : { id: call.session_id, mode: call.session_mode },
    subject: call.subject,
    userId: call.user_id,
    now: new Date(),
  };
  return valuesOf(marks, variables, tool.type === 'mcp' ? dataIn(result) : result);
}

/** What an MCP result holds, as a fact would have it. */
function dataIn(result: JsonValue): JsonValue {
  const structured = asMcpResult(result)?.structuredContent;
  if (structured !== undefined) return structured;
  const text = resultText({ result });
  const parsed = tryParseJson(text);
  return parsed === undefined ? text : parsed;
}

/** For what `keep` and `drop` do not apply to: errors, warnings and progress. */
export async function redactJson(
  json: string,
  kinds: Detector[] | undefined,
  tenantId: string,
): Promise<Shaped> {
  if (json.length <= SHORT_CHARACTERS || !kinds?.length) return redactShortJson(json, kinds);
  return redactOnThread(tenantId, json, kinds).catch(withheldAt);
}

/** For a thread, and for text whose length the caller has bounded. */
export function redactShortJson(json: string, kinds: Detector[] | undefined): Shaped {
  if (!kinds?.length) return { json, found: {} };
  const redactor = new Redactor(kinds);
  return { json: stringifyJson(redactor.value(parseStored(json))), found: redactor.found };
}

function withheldAt(error: unknown): Shaped {
  if (!(error instanceof ThreadLimit)) throw error;
  return { json: JSON.stringify(TOO_COSTLY), found: {} };
}
