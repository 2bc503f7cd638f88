// Values that a command is given in files, on standard input or as text.
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import {
  decodeText,
  isJsonObject,
  type JsonObject,
  JsonSyntaxError,
  type JsonValue,
  parseJson,
} from '../../json/index.js';

const FILE_FAULTS: Record<string, string> = {
  ENOENT: 'There is no such file.',
  EISDIR: 'It is a folder, not a file.',
  EACCES: 'You may not read it.',
};

export function describeFileError(error: unknown): string {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return FILE_FAULTS[code] ?? message;
}

/** `-` is standard input. */
export function readBytes(file: string): Promise<Buffer> {
  return file === '-' ? buffer(process.stdin) : readFile(file);
}

export async function readText(file: string): Promise<string> {
  try {
    return decodeText(await readBytes(file));
  } catch (error) {
    throw new Error(`${file}: ${describeFileError(error)}`);
  }
}

/** JSON as it is written, or from `@FILE`, or from standard input for `-`. */
export async function readJson(given: string, what: string): Promise<JsonValue> {
  const text = given === '-' || given.startsWith('@') ? await readText(given.replace(/^@/, '')) : given;
  try {
    return parseJson(text);
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    if (given.startsWith('@')) throw new Error(`${given.slice(1)} must be JSON. ${error.message}.`);
    throw new Error(`${what} must be JSON, @FILE, or - for standard input. ${error.message}.`);
  }
}

export async function readObject(given: string | undefined, what: string): Promise<JsonObject | undefined> {
  const value = given === undefined ? undefined : await readJson(given, what);
  if (value === undefined || isJsonObject(value)) return value;
  throw new Error(`${what} must be a JSON object.`);
}

/** One JSON object, or pairs: `name=text` and `name:=JSON`. Later ones win. */
export async function readArguments(words: string[]): Promise<JsonObject> {
  const entries: [string, JsonValue][] = [];
  for (const word of words) {
    const [, name, isJson, text = ''] = /^([^\s={@][^=]*?)(:?)=(.*)$/s.exec(word) ?? [];
    if (name !== undefined) entries.push([name, isJson ? await readJson(text, name) : text]);
    else
      entries.push(...Object.entries((await readObject(word, 'An argument that is not name=value')) ?? {}));
  }
  return Object.fromEntries(entries);
}
