import type { ObjectSchema } from '../../contract/provider-shapes.js';
import { isObjectOrItsText, type JsonObject, type JsonValue, stringifyJson } from '../../json/index.js';
import { describeCall, responseNote } from '../describe-call.js';
import { describeWithPictures, relabelled } from '../pictures.js';
import { callRequest, type Provider } from '../provider.js';
import { asMcpResult, fileOf, resultOf, resultText } from '../result-text.js';
import { outputSchemaForHosts } from '../schemas/for-hosts.js';
import { objectAt } from '../schemas/subschemas.js';
import { isWordedSince, type ToldCall } from '../wording.js';

export const mcp: Provider<'mcp'> = {
  define: ({ name, displayName, description, inputSchema, outputSchema, risk, idempotent }) => ({
    name,
    ...(displayName !== null && { title: displayName }),
    description,
    inputSchema: withObjectProperties(inputSchema),
    // Hosts refuse the whole list over one output schema that is not an object's.
    ...(outputSchema?.type === 'object' && {
      outputSchema: withObjectProperties(outputSchemaForHosts(outputSchema)),
    }),
    annotations: {
      readOnlyHint: risk === 'safe' && idempotent,
      destructiveHint: risk !== 'safe',
      idempotentHint: idempotent,
    },
  }),
  readCall: (item) =>
    item.name !== undefined && item.type === undefined
      ? callRequest(item.id, item.name, item.arguments)
      : null,
  writeResult(_address, call) {
    if (fileOf(call)) return fileResult(call);
    const result = resultOf(call);
    const upstream = asMcpResult(result);
    const structured = upstream ? upstream.structuredContent : result;
    // An upstream server's structured content may be far longer than its text.
    const isOver =
      call.max_chars !== undefined && upstream && stringifyJson(structured ?? null).length > call.max_chars;
    // A host gets structured content beside the text, so it is neither repeated there nor counted against its length.
    const hasText = upstream?.content.some((block) => block.type === 'text');
    const brief = hasText && !isOver ? resultText({ result: { content: upstream?.content } }) : undefined;
    const { text, isError, cut } = describeCall(call, undefined, brief);
    const blocks = (isWordedSince(call, 2) ? upstream?.content.map(relabelled) : upstream?.content) ?? [];
    const media = blocks.filter((block) => block.type !== 'text');
    const verbatim =
      upstream && !cut && !call.edited && call.warnings.length === 0 && !isError && !responseNote(call);
    return {
      content: verbatim ? blocks : [{ type: 'text', text }, ...media.filter(isPlayable)],
      ...(isObjectOrItsText(structured) &&
        !cut &&
        !isOver &&
        !isError && { structuredContent: structured as JsonObject }),
      isError,
    };
  },
};

/** Hosts give structured content to their model as text, so a file has none. */
function fileResult(call: ToldCall): ReturnType<Provider<'mcp'>['writeResult']> {
  const { text, pictures } = describeWithPictures(call);
  const images = pictures.map(({ mediaType, base64 }) => ({
    type: 'image',
    mimeType: mediaType,
    data: base64,
  }));
  return { content: [{ type: 'text', text }, ...images], isError: false };
}

function isPlayable(block: JsonObject): boolean {
  return block.type === 'image' || block.type === 'audio';
}

/** MCP's own schema wants each top-level property to be an object, so `true` is spelled `{}`. */
function withObjectProperties(schema: JsonObject): ObjectSchema<JsonValue> {
  const properties = Object.entries(objectAt(schema, 'properties'))
    .filter(([, property]) => property !== false)
    .map(([name, property]) => [name, property === true ? {} : property]);
  return { ...schema, type: 'object', properties: Object.fromEntries(properties) };
}
