import type { Call } from '../contract/calls.js';
import { LIMITS } from '../contract/limits.js';
import {
  canonicalJson,
  isJsonObject,
  type JsonObject,
  JsonText,
  type JsonValue,
  stringifyJson,
  tryParseJson,
} from '../json/index.js';
import { asFile, type FileResult, fileNote, textIn } from './files.js';
import { isWordedSince, type ToldCall } from './wording.js';

interface McpResult {
  content: JsonObject[];
  structuredContent?: JsonValue;
}

const MCP_RESULT_KEYS = new Set(['content', 'structuredContent', 'isError', 'resultType', '_meta']);
const MCP_BLOCK_FIELDS = new Map([
  ['text', 'text'],
  ['image', 'data'],
  ['audio', 'data'],
  ['resource', 'resource'],
  ['resource_link', 'uri'],
]);

/** A result that is too long to be shown whole may be `JsonText`, and so may its structured content. */
export function resultOf({ result }: Pick<Call, 'result'>): JsonValue {
  return (result ?? null) as JsonValue;
}

/** The file that a result is, where a model is told of it as one. */
export function fileOf(call: Pick<ToldCall, 'result' | 'wording'>): FileResult | undefined {
  return isWordedSince(call, 2) ? asFile(resultOf(call)) : undefined;
}

/**
 * The whole of a result as a model reads it: text as it is, a file as its text or a note, MCP content block by
 * block, and the rest as JSON.
 */
export function resultText(call: Pick<ToldCall, 'result' | 'wording'>): string {
  const result = resultOf(call);
  if (typeof result === 'string') return result;
  const file = fileOf(call);
  if (file) return textIn(file) ?? fileNote(file);
  const mcp = asMcpResult(result);
  if (!mcp) return stringifyJson(result);
  const blocks = mcp.content.map(blockText);
  const { content, structuredContent: data } = mcp;
  const texts = content.flatMap(({ type, text }) => (type === 'text' ? String(text) : []));
  // MCP asks a server to repeat its structured content as text, and many send only a summary there.
  const isTold = texts.some((text) => !isWordedSince(call, 2) || repeats(text, data));
  if (data !== undefined && !isTold) blocks.push(stringifyJson(data));
  return blocks.join('\n\n');
}

export function asMcpResult(result: JsonValue): McpResult | null {
  if (!isJsonObject(result) || !Object.keys(result).every((key) => MCP_RESULT_KEYS.has(key))) return null;
  const { content, structuredContent } = result;
  if (!Array.isArray(content) || !content.every(isMcpBlock)) return null;
  return content.length > 0 || structuredContent !== undefined ? { content, structuredContent } : null;
}

/** At most `length` code units from `start`. It never ends inside a character, which providers refuse. */
export function sliceText(text: string, start: number, length: number): string {
  const end = start + length;
  const splitsPair = (text.codePointAt(end - 1) ?? 0) > 0xffff;
  return text.slice(start, splitsPair ? (length > 1 ? end - 1 : end + 1) : end);
}

/** Long text, or data of very many values, is not parsed to be compared: JSON beside it is taken to repeat it. */
function repeats(text: string, data: unknown): boolean {
  if (data === undefined) return false;
  // Structured content must be an object, so servers wrap any other value in one.
  const values = isJsonObject(data) ? Object.values(data) : [];
  const forms = values.length === 1 ? [data, values[0]] : [data];
  if (forms.includes(text)) return true;
  if (text.length > LIMITS.modelResultCharacters || data instanceof JsonText) return /^\s*[{[]/.test(text);
  const parsed = tryParseJson(text);
  const told = parsed === undefined ? undefined : canonicalJson(parsed);
  return told !== undefined && forms.some((form) => canonicalJson(form) === told);
}

function isMcpBlock(block: JsonValue): block is JsonObject {
  if (!isJsonObject(block) || typeof block.type !== 'string') return false;
  const field = MCP_BLOCK_FIELDS.get(block.type);
  if (field === undefined) return false;
  return field === 'resource' ? isJsonObject(block.resource) : typeof block[field] === 'string';
}

function blockText(block: JsonObject): string {
  const { type, text, resource } = block;
  if (typeof text === 'string' && type === 'text') return text;
  const described = isJsonObject(resource) ? resource : block;
  const facts = [described.name, described.uri, described.mimeType].filter(
    (fact) => typeof fact === 'string',
  );
  const heading = `${type === 'resource_link' ? 'link' : type}: ${facts.join(', ')}`;
  if (typeof described.text === 'string') return `[${heading}]\n${described.text}`;
  return type === 'resource_link' ? `[${heading}]` : `[${heading}; not shown]`;
}
