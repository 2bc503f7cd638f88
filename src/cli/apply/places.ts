// Reading and replacing one part of a definition, by its JSON pointer.
import { getOwn, type JsonObject, type JsonValue, pointerSteps } from '../../json/index.js';

export function valueAt(holder: unknown, pointer: string): unknown {
  return pointerSteps(pointer).reduce((value, step) => getOwn(Object(value), step), holder);
}

/** A copy in which the part at `pointer`, which must be there, is `value`. */
export function withValueAt(holder: JsonObject, pointer: string, value: JsonValue): JsonObject {
  const replaced = (within: unknown, [step, ...rest]: string[]): unknown => {
    if (step === undefined) return value;
    const inner = replaced(getOwn(Object(within), step), rest);
    return Array.isArray(within) ? within.with(Number(step), inner) : { ...Object(within), [step]: inner };
  };
  return replaced(holder, pointerSteps(pointer)) as JsonObject;
}
