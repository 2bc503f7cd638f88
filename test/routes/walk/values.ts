import fc, { type Arbitrary } from 'fast-check';
import type { ApiDocument } from './operations.js';

/** Values that mean something to the tenant, by field name. `url` is the test's own target. */
export type Known = Record<string, unknown> & { url: string };

// For a longer search: TOOLBOOTH_TEST_SEED=2 TOOLBOOTH_TEST_RUNS=400 npx vitest run test/routes/generated
export const SEED = Number(process.env.TOOLBOOTH_TEST_SEED ?? 1);
export const RUNS = Number(process.env.TOOLBOOTH_TEST_RUNS ?? 16);

const URL_FIELD = /(^|_)(url|uri|issuer|endpoint)$/;
const ORIGIN = /\bhttps?:\/\/[^/\s"'\\]*/g;
const DEEPEST = 5;

// No text here can be read as a host or a URL.
const AWKWARD_TEXT = [
  ...['', ' ', '\u0000', 'a\u0000b', '\ud800', '\u202e😀', '__proto__', 'constructor', '*', '!', '%', '..'],
  ...['{{', '{{args.}}', '${{secrets.', `'"\\;--`, '(((', 'a,b', 'tool:[', '-1', '1e999', 'x'.repeat(3000)],
  ...['0000-01-01T00:00:00Z', '9999-12-31T23:59:60-23:59', '2026-02-30T00:00:00Z', '99999999999999999999'],
];

/** Marks text that goes into a body unquoted. */
const digits = (text: string) => `#digits:${text}`;
const AWKWARD_NUMBERS = [
  0,
  -1,
  0.5,
  1e-9,
  2 ** 31,
  2 ** 53 - 1,
  1e300,
  digits('1e999'),
  digits('9'.repeat(30)),
];
const AWKWARD_SHAPES = [null, true, [], {}, [[]], [null], { '': {} }, JSON.parse('{"__proto__":{"a":1}}')];

export const awkwardText = fc.constantFrom(...AWKWARD_TEXT);
const awkwardValue = fc.oneof(
  awkwardText,
  fc.constantFrom(...AWKWARD_NUMBERS),
  fc.constantFrom(...AWKWARD_SHAPES),
);

/** JSON text in which every URL leads to the test's own target. */
export function bodyText(value: unknown, known: Known): string {
  return JSON.stringify(value)
    .replace(ORIGIN, (origin) => (origin.endsWith('json-schema.org') ? origin : known.url))
    .replace(/"#digits:([^"]*)"/g, '$1');
}

function knownValue(field: string, known: Known): unknown {
  if (URL_FIELD.test(field)) return known.url;
  return Object.hasOwn(known, field) ? known[field] : undefined;
}

/** The plainest value that a schema allows: its required fields, and nothing else. */
export function plainValue(api: ApiDocument, reference, known: Known, field = ''): unknown {
  const schema = api.resolve(reference);
  const given = schema.const ?? schema.enum?.[0] ?? knownValue(field, known) ?? schema.examples?.[0];
  if (given !== undefined) return given;
  const [branch] = schema.anyOf ?? schema.oneOf ?? [];
  if (branch) return plainValue(api, branch, known, field);
  if (schema.type === 'object') {
    const fields = (schema.required ?? []).map((name) => [
      name,
      plainValue(api, schema.properties[name], known, name),
    ]);
    return Object.fromEntries(fields);
  }
  if (schema.type === 'array') return schema.minItems ? [plainValue(api, schema.items, known, field)] : [];
  if (schema.type === 'integer' || schema.type === 'number') return Math.max(schema.minimum ?? 0, 1);
  return schema.type === 'boolean' ? false : 'plain';
}

/** Values that follow a schema's shape, with a liking for its edges. */
export function valuesOf(
  api: ApiDocument,
  reference,
  known: Known,
  field = '',
  depth = 0,
): Arbitrary<unknown> {
  const schema = api.resolve(reference);
  const below = (part, name = field) => valuesOf(api, part, known, name, depth + 1);
  const plain = fc.constant(plainValue(api, schema, known, field));
  const branches = schema.anyOf ?? schema.oneOf;
  if (depth > DEEPEST || 'const' in schema) return plain;
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (branches) return fc.oneof(...branches.map((branch) => valuesOf(api, branch, known, field, depth)));
  const mostlyPlain = (edges: Arbitrary<unknown>) => fc.oneof({ arbitrary: plain, weight: 2 }, edges);

  switch (schema.type) {
    case 'object': {
      if (!schema.properties) return mostlyPlain(fc.dictionary(awkwardText, awkwardValue, { maxKeys: 2 }));
      const fields = Object.entries(schema.properties).map(([name, part]) => {
        const values = below(part, name);
        return [
          name,
          schema.required?.includes(name) ? values : fc.option(values, { nil: undefined, freq: 2 }),
        ];
      });
      return fc.record(Object.fromEntries(fields));
    }
    case 'array':
      return fc.array(below(schema.items ?? {}), { minLength: schema.minItems ?? 0, maxLength: 2 });
    case 'integer':
    case 'number': {
      const least = schema.minimum ?? (schema.exclusiveMinimum ?? -1) + (schema.type === 'number' ? 1e-6 : 1);
      return mostlyPlain(fc.constantFrom(least, schema.maximum ?? Number.MAX_SAFE_INTEGER));
    }
    case 'boolean':
      return fc.boolean();
    case 'null':
      return fc.constant(null);
    case 'string':
      return mostlyPlain(awkwardText);
    default:
      return awkwardValue;
  }
}

/** Copies of `values` in which one part, at any depth, is dropped or replaced by something awkward. */
export function mutated(values: Arbitrary<unknown>): Arbitrary<unknown> {
  const replacement = fc.option(awkwardValue, { nil: undefined });
  return fc.tuple(values, fc.nat(), replacement).map(([value, choice, part]) => {
    const holder = { value: JSON.parse(JSON.stringify(value)) };
    const places = placesIn(holder);
    const [parent, key] = places[choice % places.length];
    parent[key] = part;
    return holder.value;
  });
}

function placesIn(parent) {
  if (typeof parent !== 'object' || parent === null) return [];
  return Object.keys(parent).flatMap((key) => [[parent, key], ...placesIn(parent[key])]);
}
