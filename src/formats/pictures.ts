import type { Call } from '../contract/calls.js';
import type { PictureType } from '../contract/provider-shapes.js';
import { stringifyJson } from '../json/index.js';
import { type CallDescription, describeCall } from './describe-call.js';
import { asMcpResult, resultOf } from './result-text.js';

const MEDIA_TYPES: PictureType[] = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
/** One picture that a provider refuses fails the whole request, so only those that all take are sent. */
const LONGEST_BASE64 = 5_000_000;
const MOST_PICTURES = 8;

export interface Picture {
  mediaType: PictureType;
  base64: string;
}

/** For formats in which a result can carry pictures: those in its MCP content, beside its text. */
export function describeWithPictures(call: Call): CallDescription & { pictures: Picture[] } {
  const result = call.status === 'completed' ? resultOf(call) : null;
  const mcp = asMcpResult(result);
  if (!mcp) return { ...describeCall({ ...call, result }), pictures: [] };
  const pictures: Picture[] = [];
  const content = mcp.content.map((block) => {
    const { type, data, mimeType } = block;
    const mediaType = MEDIA_TYPES.find((known) => known === mimeType);
    if (type !== 'image' || !mediaType || !isBase64(data) || pictures.length === MOST_PICTURES) return block;
    pictures.push({ mediaType, base64: data });
    return { type: 'text', text: `[image ${pictures.length}: ${mediaType}]` };
  });
  // With no text of the tool's own, its structured content is all that it said.
  const unsaid = mcp.structuredContent !== undefined && mcp.content.every(({ type }) => type !== 'text');
  if (unsaid) content.push({ type: 'text', text: stringifyJson(mcp.structuredContent) });
  return { ...describeCall({ ...call, result: { content } }), pictures };
}

function isBase64(data: unknown): data is string {
  return typeof data === 'string' && data.length <= LONGEST_BASE64 && /^[A-Za-z0-9+/]+={0,2}$/.test(data);
}
