import { isWrittenAhead, stringifyJson } from './stringify.js';
import { isJsonObject } from './value.js';

/** The text that `stringifyJson` gives, a little at a time. What is already text is one piece, and is not copied. */
export function* piecesOfJson(value: unknown): Generator<string, void> {
  if (!isOpen(value)) return yield stringifyJson(value);
  const keys = Array.isArray(value) ? undefined : Object.keys(value);
  const members = value as Record<string | number, unknown>;
  yield keys ? '{' : '[';
  let comma = '';
  for (const key of keys ?? (value as unknown[]).keys()) {
    const member = members[key];
    if (keys && member === undefined) continue;
    yield keys ? `${comma}${JSON.stringify(key)}:` : comma;
    comma = ',';
    if (isOpen(member)) yield* piecesOfJson(member);
    else yield stringifyJson(member);
  }
  yield keys ? '}' : ']';
}

function isOpen(value: unknown): value is object {
  const isContainer = Array.isArray(value) || (isJsonObject(value) && typeof value.toJSON !== 'function');
  return isContainer && !isWrittenAhead(value);
}
