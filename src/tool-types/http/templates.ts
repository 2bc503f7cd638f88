// Fills `{{args.x}}`, `{{context.x}}` and `${{secrets.NAME}}` into a URL and headers. Each template is read
// once, so a value that looks like a placeholder stays text.
import { CallFailure } from '../../contract/call-error.js';
import type { CallParameter } from '../../contract/tool-configs/call.js';
import { getOwn, type JsonObject, type JsonValue, setOwn, valueAtPath } from '../../json/index.js';
import { escapeHeader, escapeUrl } from './escape.js';
import { SECRET_REFERENCE } from './secret-references.js';
import { writeInline } from './styles.js';
import { Room, UnfitArgument } from './unfit-argument.js';

export const PLACEHOLDER = new RegExp(
  `${SECRET_REFERENCE.source}|${/\{\{\s*(args|context)\.([^{}\s/?#&=]+)\s*\}\}/.source}`,
  'g',
);

const VALUE_PLACEHOLDER = /\{\{\s*(args|context)\./;

interface Templates {
  url: string;
  headers?: Record<string, string>;
}

export interface TemplateValues {
  arguments: JsonObject;
  context: JsonObject;
  secret(name: string): string;
  parameters?: Record<string, CallParameter>;
}

export interface FilledTarget {
  url: URL;
  headers: Record<string, string>;
  /** The arguments that found a place. */
  used: Set<string>;
  /** What more the URL and headers may take. */
  room: Room;
}

interface Filled {
  text: string;
  /** The last argument that the template named, and the last that it named in vain. */
  argument?: string;
  missing?: string;
}

export function splitUrl(template: string): { origin: string; path: string; query: string } {
  const [, origin = '', path = '', query = ''] = /^(\w+:\/\/[^/?#]*)([^?#]*)\??([^#]*)/.exec(template) ?? [];
  return { origin, path, query };
}

/** A query parameter or a header whose argument is absent is left out. The path needs all of its own. */
export function fillTarget(target: Templates, values: TemplateValues): FilledTarget {
  const used = new Set<string>();
  const room = new Room('the URL and headers', 1);
  const url = new URL(/[{?#]/.test(target.url) ? fillUrl(target.url, values, room, used) : target.url);
  const headers: Record<string, string> = {};
  for (const [name, template] of Object.entries(target.headers ?? {})) {
    const { text, missing } = fill(template, values, room.for(escapeHeader), used);
    if (missing === undefined) setOwn(headers, name.toLowerCase(), text);
  }
  return { url, headers, used, room };
}

/** Whether the URL or a header names an argument, or the context. */
export function takesValues({ url, headers = {} }: Templates): boolean {
  return (
    VALUE_PLACEHOLDER.test(url) || Object.values(headers).some((template) => VALUE_PLACEHOLDER.test(template))
  );
}

function fillUrl(template: string, values: TemplateValues, room: Room, used: Set<string>): string {
  const { origin, path, query } = splitUrl(template);
  const segments = path
    .split('/')
    .map((segment) => checkSegment(segment, fill(segment, values, room.for(escapeUrl), used)));
  const pairs = query
    .split('&')
    .map((pair) => fill(pair, values, room.for(escapeUrl), used))
    .flatMap(({ text, missing }) => (text && missing === undefined ? [text] : []));
  return `${origin}${segments.join('/')}${pairs.length > 0 ? '?' : ''}${pairs.join('&')}`;
}

function fill(
  template: string,
  values: TemplateValues,
  encode: (text: string) => string,
  used: Set<string>,
): Filled {
  const filled: Filled = { text: template };
  const placed: string[] = [];
  filled.text = template.replace(
    PLACEHOLDER,
    (_all, secret: string | undefined, source: string, path: string) => {
      if (secret !== undefined) return encode(values.secret(secret));
      const value = lookUp(source === 'args' ? values.arguments : values.context, path);
      if (source === 'context') {
        if (value !== null) return writeInline(value, {}, encode);
        throw lacksContext(path);
      }
      filled[value === null ? 'missing' : 'argument'] = path;
      if (value === null) return '';
      placed.push(path);
      return writeInline(value, { name: path, ...getOwn(values.parameters ?? {}, path) }, encode);
    },
  );
  // An argument whose template is left out has found no place yet.
  for (const name of filled.missing === undefined ? placed : [filled.missing]) used.add(name);
  return filled;
}

/** An empty segment, `.` or `..` would send the request to another path than the one that was configured. */
function checkSegment(template: string, { text, argument, missing }: Filled): string {
  if (missing !== undefined)
    throw new UnfitArgument(missing, `The URL's path needs the argument "${missing}".`);
  if (text === template || !/^(?:\.|%2e){0,2}$/i.test(text)) return text;
  throw new UnfitArgument(
    argument,
    `${template} fills a segment of the URL's path, so it cannot be empty, "." or "..".`,
  );
}

/** A key of that very name, or else a path of keys. Null stands for nothing found. */
function lookUp(root: JsonObject, path: string): JsonValue {
  const named = getOwn(root, path);
  return named === undefined ? valueAtPath(root, path) : named;
}

/** No argument is at fault, so a model that was told to correct them would try again and again. */
function lacksContext(path: string): CallFailure {
  const detail = `This tool needs "${path}" in the call's or the session's context.`;
  return new CallFailure('validation', detail, {
    recoverable: false,
    hint: 'The application must put it there. No argument can.',
    context: { errors: [{ pointer: '', detail }] },
  });
}
