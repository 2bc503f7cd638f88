// Not part of the index, which stays free of dependencies.
import { type Document, LineCounter, parseAllDocuments, visit } from 'yaml';
import { JsonSyntaxError, numberFromDigits, parseJson } from './parse.js';
import { stringifyJson } from './stringify.js';
import type { JsonValue } from './value.js';

const MAX_ALIASES = 10_000;
const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;

export interface YamlDocument {
  value: JsonValue;
  /** The syntax tree, whose ranges `lines` turns into line numbers. */
  tree: Document;
  lines: LineCounter;
}

/** Reads every document that is not empty as the JSON it stands for, without losing a digit. */
export function parseYaml(source: string, { uniqueKeys = true } = {}): YamlDocument[] {
  const lines = new LineCounter();
  const options = {
    lineCounter: lines,
    intAsBigInt: true,
    merge: true,
    uniqueKeys,
    logLevel: 'error',
  } as const;
  // YAML counts a lone carriage return as a line break, and the library does not.
  const text = source.replace(/^\uFEFF/, '').replace(/\r(?!\n)/g, '\n');
  return [...parseAllDocuments(text, options)]
    .map((tree) => ({ value: toJson(tree, lines), tree, lines }))
    .filter(({ value }) => value !== null);
}

function toJson(tree: Document, lines: LineCounter): JsonValue {
  const at = (offset = 0): string =>
    `at line ${lines.linePos(offset).line}, column ${lines.linePos(offset).col}`;
  const [error] = tree.errors;
  // The library's own message goes on to quote the line, which may hold a secret.
  if (error) throw new JsonSyntaxError(`${error.message.split(/ at line \d+|\n/)[0]} ${at(error.pos[0])}`);
  try {
    visit(tree, {
      Scalar(key, node) {
        if (typeof node.value !== 'number' || key === 'key') return;
        if (JSON_NUMBER.test(node.source ?? '')) node.value = numberFromDigits(node.source ?? '');
        else if (!Number.isFinite(node.value))
          throw new JsonSyntaxError(`JSON has no such number ${at(node.range?.[0])}`);
      },
    });
    return parseJson(stringifyJson(tree.toJS({ maxAliasCount: MAX_ALIASES })));
  } catch (cause) {
    throw cause instanceof JsonSyntaxError
      ? cause
      : new JsonSyntaxError((cause as Error).message.split('\n')[0]);
  }
}
