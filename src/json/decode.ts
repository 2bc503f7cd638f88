import { JsonSyntaxError } from './parse.js';

const UTF_8 = new TextDecoder('utf-8', { fatal: true });

/** A file's text: UTF-8, or UTF-16 where a byte order mark says so, as Windows tools save it. */
export function decodeText(bytes: Uint8Array): string {
  const mark = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  const encoding = mark === 0xfffe ? 'utf-16le' : mark === 0xfeff ? 'utf-16be' : undefined;
  try {
    return (encoding ? new TextDecoder(encoding, { fatal: true }) : UTF_8).decode(bytes);
  } catch {
    throw new JsonSyntaxError('The text is not valid UTF-8');
  }
}
