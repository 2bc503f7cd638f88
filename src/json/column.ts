// Nullable text columns that hold JSON.
import { parseStored } from './parse.js';
import { stringifyJson } from './stringify.js';

export function toColumn(value: unknown): string | null {
  return value === undefined || value === null ? null : stringifyJson(value);
}

export function fromColumn<Shape>(text: string | null): Shape | undefined {
  return text === null ? undefined : parseStored<Shape>(text);
}
