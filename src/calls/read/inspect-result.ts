// What is learnt from looking inside a stored result. One of very many values stays text on the event loop.
import { LIMITS } from '../../contract/limits.js';
import type { FieldError } from '../../contract/problem.js';
import { asMcpResult } from '../../formats/result-text.js';
import { type JsonObject, JsonText, parseStored, stringifyJson } from '../../json/index.js';
import { hasManyValues, readStored } from '../../json/read.js';
import type { Owner } from '../../runtime/memory.js';
import { onThread } from '../../runtime/threads.js';
import { compileSchema } from '../../schema/index.js';

interface Inspection {
  isMcpResult: boolean;
  /** How it breaks the output schema. */
  misfits: FieldError[];
}

const MAY_BE_MCP_RESULT = /^\{"(content|structuredContent|isError|resultType|_meta)":/;

const MAY_BE_FILE = /^\{"(content_type|base64)":"/;

const inspectOnThread = onThread(import.meta.url, inspectText);

export function inspectResult(result: string, owner: Owner, outputSchema?: JsonObject): Promise<Inspection> {
  if (!hasManyValues(result)) return inspect(result, outputSchema, owner);
  return inspectOnThread(owner, result, outputSchema && stringifyJson(outputSchema));
}

/** A model reads text as it is and MCP content block by block. All else it reads as the JSON that is stored. */
export async function resultForModel(result: string, owner: Owner): Promise<unknown> {
  if (result.startsWith('"')) return readStored(result, owner);
  // Only the beginning of so long a result is shown, so parsing it and writing it out again would be wasted.
  const isCut = result.length > LIMITS.modelResultCharacters;
  if (isCut && !MAY_BE_MCP_RESULT.test(result) && !MAY_BE_FILE.test(result)) return new JsonText(result);
  if (!hasManyValues(result)) return parseStored(result);
  const isMcpResult = (await inspectOnThread(owner, result, undefined)).isMcpResult;
  return isMcpResult ? readStored(result, owner, [['structuredContent'], ['_meta']]) : new JsonText(result);
}

/** What a thread does. The schema comes as text, since an exact number would lose its class on the way. */
export function inspectText(result: string, outputSchema: string | undefined): Promise<Inspection> {
  return inspect(result, outputSchema === undefined ? undefined : parseStored<JsonObject>(outputSchema));
}

async function inspect(
  text: string,
  outputSchema: JsonObject | undefined,
  owner?: Owner,
): Promise<Inspection> {
  const result = parseStored(text);
  const mcp = asMcpResult(result);
  // An MCP tool's output schema describes its structured content.
  const described = mcp?.structuredContent ?? result;
  const misfits = outputSchema ? await (await compileSchema(outputSchema)).validate(described, owner) : [];
  return { isMcpResult: mcp !== null, misfits };
}
