// Bytes to text and back, without changing a byte that an edit does not touch.
import { isUtf8 } from 'node:buffer';
import { ToolError } from '../../sdk/tool-error.js';

export type Encoding = 'utf-8' | 'utf-8-bom' | 'utf-16le' | 'utf-16be' | 'windows-1252';

const BOM = '\uFEFF';

/** What the bytes 0x80 to 0x9F mean in Windows-1252. Every other byte is its own code point. */
const WINDOWS_HIGH = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

/** Null for bytes that are not text. Text that is not Unicode is read as Windows-1252, which loses no byte. */
export function decode(bytes: Buffer): { text: string; encoding: Encoding } | null {
  const mark = bytes.length < 2 ? 0 : bytes.readUInt16BE(0);
  if (bytes.length % 2 === 0 && (mark === 0xfffe || mark === 0xfeff)) {
    const littleEndian = mark === 0xfffe;
    const text = (littleEndian ? bytes : Buffer.from(bytes).swap16()).toString('utf16le', 2);
    return text.includes('\0') ? null : { text, encoding: littleEndian ? 'utf-16le' : 'utf-16be' };
  }
  if (bytes.includes(0)) return null;
  const text = decodeUnmarked(bytes);
  if (text.startsWith(BOM)) return { text: text.slice(1), encoding: 'utf-8-bom' };
  return { text, encoding: isUtf8(bytes) ? 'utf-8' : 'windows-1252' };
}

export function decodeUnmarked(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString('utf8');
  return bytes
    .toString('latin1')
    .replace(/[\x80-\x9f]/g, (char) => WINDOWS_HIGH.charAt(char.charCodeAt(0) - 0x80));
}

export function encode(text: string, encoding: Encoding): Buffer {
  switch (encoding) {
    case 'utf-8':
    case 'utf-8-bom':
      if (!text.isWellFormed()) {
        throw new ToolError(
          'validation',
          'The edit would leave half of a surrogate pair, which UTF-8 cannot hold.',
        );
      }
      return Buffer.from(encoding === 'utf-8' ? text : BOM + text);
    case 'utf-16le':
      return Buffer.from(BOM + text, 'utf16le');
    case 'utf-16be':
      return Buffer.from(BOM + text, 'utf16le').swap16();
    case 'windows-1252':
      return Buffer.from(text.replace(/[^\0-\x7f\xa0-\xff]/gu, toWindowsByte), 'latin1');
  }
}

function toWindowsByte(char: string): string {
  const index = WINDOWS_HIGH.indexOf(char);
  if (index !== -1) return String.fromCharCode(0x80 + index);
  throw new ToolError('validation', `The file is in Windows-1252, which has no ${JSON.stringify(char)}.`, {
    hint: 'Leave that character out, or convert the file to UTF-8 first.',
  });
}
