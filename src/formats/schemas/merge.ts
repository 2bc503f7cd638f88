import { canonicalJson, getOwn, isJsonObject, type JsonObject, type JsonValue } from '../../json/index.js';
import { definitionName } from './references.js';
import { listAt, objectAt, requiredOf, withRemark } from './subschemas.js';

const MERGED = new Set(['$ref', 'allOf', 'anyOf', 'oneOf', 'properties', 'required']);
const MAX_DEPTH = 32;
const MAX_FORMS_TOLD = 12;

export interface Merged {
  schema: JsonObject;
  /** Whether there were alternatives, which the merged schema cannot keep apart. */
  hadAlternatives: boolean;
  /** How many keywords and properties were read, for callers that must bound their work. */
  work: number;
}

/** What the parts say of one property: those that always apply, and those within an alternative. */
interface Variants {
  always: JsonValue[];
  sometimes: JsonValue[];
}

/**
 * Folds a schema's `$ref`, `allOf`, `anyOf` and `oneOf` into one level. The result offers every property that
 * any part declares, and requires those that every alternative does. Each definition is read at most twice.
 */
export function mergeParts(schema: JsonObject, definitions: JsonObject): Merged {
  const keywords = new Map<string, JsonValue>();
  const properties = new Map<string, Variants>();
  const requiredByDefinition = new Map<string, string[]>();
  const remarks: string[] = [];
  let hadAlternatives = false;
  let work = 0;

  const gatherDefinition = (name: string, always: boolean, depth: number): string[] => {
    const key = `${always} ${name}`;
    if (!requiredByDefinition.has(key)) {
      requiredByDefinition.set(key, []);
      requiredByDefinition.set(key, gather(getOwn(definitions, name), always, depth));
    }
    return requiredByDefinition.get(key) ?? [];
  };

  const gatherAlternatives = (
    part: JsonObject,
    keyword: string,
    always: boolean,
    depth: number,
  ): string[] => {
    const alternatives = listAt(part, keyword);
    if (alternatives.length < 2) return gather(alternatives[0], always, depth);
    hadAlternatives = true;
    const forms = alternatives.map((alternative) => gather(alternative, false, depth));
    if (always) remarks.push(describeForms(keyword, alternatives, forms));
    return [...new Set(forms)].reduce((shared, form) => {
      const names = new Set(form);
      return shared.filter((name) => names.has(name));
    });
  };

  /** Returns the names that `part` requires. */
  const gather = (part: JsonValue | undefined, always: boolean, depth: number): string[] => {
    if (!isJsonObject(part) || depth > MAX_DEPTH) return [];
    for (const [keyword, value] of Object.entries(part)) {
      work++;
      if (always && !MERGED.has(keyword) && !keywords.has(keyword)) keywords.set(keyword, value);
    }
    for (const [name, property] of Object.entries(objectAt(part, 'properties'))) {
      work++;
      const variants = properties.get(name) ?? { always: [], sometimes: [] };
      properties.set(name, variants);
      (always ? variants.always : variants.sometimes).push(property);
    }
    const referred = definitionName(part);
    const lists = new Set([
      requiredOf(part),
      referred === undefined ? [] : gatherDefinition(referred, always, depth + 1),
      ...listAt(part, 'allOf').map((inner) => gather(inner, always, depth + 1)),
      gatherAlternatives(part, 'anyOf', always, depth + 1),
      gatherAlternatives(part, 'oneOf', always, depth + 1),
    ]);
    const filled = [...lists].filter((list) => list.length > 0);
    return filled.length === 1 ? (filled[0] ?? []) : [...new Set(filled.flat())];
  };

  const required = gather(schema, true, 0);
  const merged: JsonObject = Object.fromEntries(keywords);
  if (properties.size > 0) {
    merged.properties = Object.fromEntries([...properties].map(([name, found]) => [name, combine(found)]));
  }
  if (required.length > 0) merged.required = [...new Set(required)];
  const remark = remarks.join(' ').trim();
  return { schema: remark === '' ? merged : withRemark(merged, remark), hadAlternatives, work };
}

function combine({ always, sometimes }: Variants): JsonValue {
  const binding = distinct(always.filter((variant) => variant !== true));
  if (binding.length > 0) return binding.length === 1 ? (binding[0] ?? {}) : { allOf: binding };
  const possible = distinct(sometimes.filter((variant) => variant !== false));
  if (possible.length <= 1) return possible[0] ?? {};
  const tags = possible.map(tagOf);
  return tags.every((tag) => tag !== undefined)
    ? { type: 'string', enum: [...new Set(tags)] }
    : { anyOf: possible };
}

function distinct(variants: JsonValue[]): JsonValue[] {
  if (variants.length < 2) return variants;
  return [...new Map(variants.map((variant) => [canonicalJson(variant), variant])).values()];
}

/** The one string that a property must be, as a discriminator's is. */
function tagOf(property: JsonValue): string | undefined {
  if (!isJsonObject(property)) return undefined;
  const values = property.const === undefined ? listAt(property, 'enum') : [property.const];
  return values.length === 1 && typeof values[0] === 'string' ? values[0] : undefined;
}

function describeForms(keyword: string, alternatives: JsonValue[], forms: string[][]): string {
  if (forms.length > MAX_FORMS_TOLD || forms.some((form) => form.length === 0)) return '';
  const told = forms.map((form, index) => {
    const alternative = alternatives[index];
    const properties = isJsonObject(alternative) ? objectAt(alternative, 'properties') : {};
    const names = form.map((name) => {
      const tag = tagOf(getOwn(properties, name) ?? null);
      return tag === undefined ? name : `${name} = ${JSON.stringify(tag)}`;
    });
    return `(${names.join(', ')})`;
  });
  return `Give ${keyword === 'oneOf' ? 'exactly' : 'at least'} one of: ${told.join(' or ')}.`;
}
