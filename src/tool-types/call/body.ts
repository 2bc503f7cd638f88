import { createHash } from 'node:crypto';
import type { CallConfig } from '../../contract/tool-configs/call.js';
import { indentedJson, isJsonObject, type JsonValue, keysOf, stringifyJson } from '../../json/index.js';
import { escapeHeader, escapeUrl } from '../http/escape.js';
import type { RequestBody } from '../http/http-tool.js';
import { isJsonType } from '../http/media-types.js';
import { joinPairs, plainText, type Writing, writePairs } from '../http/styles.js';
import { Room, UnfitArgument } from '../http/unfit-argument.js';

/** One member of a body, under the name that the target knows it by. */
export interface Field {
  argument: string;
  name: string;
  value: JsonValue;
  writing: Writing;
}

interface Content {
  bytes: Buffer;
  shown: string;
  contentType?: string;
  filename?: string;
}

const FILE_KEYS = new Set(['base64', 'text', 'filename', 'content_type']);
const BINARY = 'application/octet-stream';
const FORM_MIB = 8;

/** It is written only when it is needed, which checking a call's arguments does not. */
export class JsonBody implements RequestBody {
  private text: string | undefined;

  constructor(
    readonly value: JsonValue,
    readonly contentType = 'application/json',
  ) {}

  get content(): string {
    this.text ??= stringifyJson(this.value);
    return this.text;
  }

  show(): string {
    return indentedJson(this.value);
  }
}

export function bodyOfFields(config: CallConfig, fields: Field[], callId: string): RequestBody {
  if (config.body === 'form') return formBody(fields, config.content_type);
  if (config.body === 'multipart') return multipartBody(fields, callId, config.content_type);
  return new JsonBody(
    Object.fromEntries(fields.map(({ name, value }) => [name, value])),
    config.content_type,
  );
}

export function rawBody(argument: string, value: JsonValue, contentType: string | undefined): RequestBody {
  const file = fileOf(argument, value);
  const { bytes, shown } = file ?? textContent(plainText(value));
  return {
    contentType: contentType ?? file?.contentType ?? (file ? BINARY : 'text/plain; charset=utf-8'),
    content: bytes,
    show: () => shown,
  };
}

function formBody(fields: Field[], contentType = 'application/x-www-form-urlencoded'): RequestBody {
  const write = (encode: (text: string) => string, separator: string): string =>
    joinPairs(
      fields.flatMap(({ name, value, writing }) => writePairs(name, value, writing, encode)),
      separator,
    );
  // Shown a field to a line, with only those characters escaped that could pass for the start of another.
  const readable = (text: string): string => text.replace(/[%&=\r\n]/g, escapeUrl);
  return {
    contentType,
    content: write(new Room('a form', FORM_MIB).for(escapeUrl), '&'),
    show: () => write(readable, '\n&'),
  };
}

function multipartBody(fields: Field[], callId: string, contentType = 'multipart/form-data'): RequestBody {
  const counted = new Room('a form', FORM_MIB).for(String);
  const parts = fields.flatMap((field) => partsOf(field, counted));
  // The same on every attempt, and a digest of the parts, so that none of them can hold it.
  const digest = parts.reduce((hash, part) => hash.update(part.bytes), createHash('sha256').update(callId));
  const boundary = `toolbooth-${digest.digest('hex').slice(0, 40)}`;
  const head = (part: Content & { name: string }): string =>
    `--${boundary}\r\nContent-Disposition: form-data; name="${quoted(part.name)}"` +
    (part.filename === undefined ? '' : `; filename="${quoted(part.filename)}"`) +
    (part.contentType === undefined ? '' : `\r\nContent-Type: ${part.contentType}`) +
    '\r\n\r\n';
  const end = `--${boundary}--\r\n`;
  return {
    contentType: `${contentType}; boundary=${boundary}`,
    content: Buffer.concat([
      ...parts.flatMap((part) => [Buffer.from(head(part)), part.bytes, Buffer.from('\r\n')]),
      Buffer.from(end),
    ]),
    show: () => [...parts.map((part) => head(part).replaceAll('\r', '') + part.shown), end.trim()].join('\n'),
  };
}

/** A list is a part for each item. A file is sent as its bytes, and an object as JSON unless it has a style. */
function partsOf(
  { argument, name, value, writing }: Field,
  counted: (text: string) => string,
): (Content & { name: string })[] {
  if (value === null) return [];
  const items = Array.isArray(value) && !isJsonType(writing.content_type) ? value : [value];
  const files = items.map((item) => {
    counted(name);
    return fileOf(argument, item);
  });
  if ((writing.style !== undefined || writing.explode === false) && !files.some(Boolean)) {
    return writePairs(name, value, writing, counted).map(([key, text]) => ({
      name: key,
      ...textContent(text),
    }));
  }
  return items.map((item, index) => {
    const file = files[index];
    if (file) {
      const contentType = file.contentType ?? writing.content_type ?? BINARY;
      return { ...file, name, contentType, filename: file.filename ?? name };
    }
    const nested = isJsonObject(item) || Array.isArray(item);
    const contentType = writing.content_type ?? (nested ? 'application/json' : undefined);
    return {
      name,
      contentType,
      ...textContent(isJsonType(contentType) ? stringifyJson(item) : plainText(item)),
    };
  });
}

/** A file is `{base64, filename?, content_type?}`, or `{text, filename, content_type?}`. */
function fileOf(argument: string, value: JsonValue): Content | undefined {
  if (!isJsonObject(value) || !keysOf(value).every((key) => FILE_KEYS.has(key))) return undefined;
  const { base64, text, filename, content_type } = value;
  const labels = {
    filename: typeof filename === 'string' ? filename : undefined,
    contentType: typeof content_type === 'string' ? escapeHeader(content_type) : undefined,
  };
  if (typeof base64 !== 'string' && labels.filename === undefined) return undefined;
  if ((typeof base64 === 'string') === (typeof text === 'string')) {
    throw new UnfitArgument(argument, 'A file needs its content in either "base64" or "text".');
  }
  if (typeof base64 !== 'string') return { ...labels, ...textContent(String(text)) };
  if (!/^[\w+/\s-]*$/.test(base64.trimEnd().replace(/={1,2}$/, ''))) {
    throw new UnfitArgument(argument, 'The "base64" of a file is not base64. Send plain text as "text".');
  }
  const bytes = Buffer.from(base64, 'base64');
  const sha256 = createHash('sha256').update(bytes).digest('hex');
  return { ...labels, bytes, shown: `(${bytes.length} bytes, SHA-256 ${sha256})` };
}

function textContent(text: string): Content {
  return { bytes: Buffer.from(text), shown: text };
}

function quoted(name: string): string {
  return name.replace(/["\\\r\n]/g, escapeUrl);
}
