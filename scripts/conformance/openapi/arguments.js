// Makes arguments for a tool from its input schema alone, as a model would.
import fc from 'fast-check';
import { compileSchema } from '../../../dist/schema/index.js';

const ATTEMPTS = 40;
const OPTIONAL_DEPTH = 2;

/** Characters that mean something in a URL or a form, so that a slip in escaping shows. */
const TEXT = 'a b&c=d+é';

const FORMATS = {
  date: '2030-01-02',
  dateTime: '2030-01-02T03:04:05Z',
  'date-time': '2030-01-02T03:04:05Z',
  time: '03:04:05Z',
  email: 'someone@example.com',
  hostname: 'example.com',
  ipv4: '192.0.2.1',
  uri: 'https://example.com/a?b=c',
  url: 'https://example.com/a?b=c',
  uuid: '3f2b8c1e-7a4d-4e6b-9c0d-5a1f2e3d4c5b',
  byte: 'aGVsbG8=',
};

/**
 * Arguments that the tool accepts, or undefined if none were found. Every optional argument is given, with
 * its own optional properties. Each attempt takes other alternatives; Toolbooth's own validator picks the first that fits.
 */
export async function generateArguments(schema) {
  const validator = await compileSchema(schema);
  for (let seed = 1; seed <= ATTEMPTS; seed++) {
    const value = generator(schema.$defs ?? {}, seed)(schema, 0);
    if ((await validator.validate(value)).length === 0) return value;
  }
}

function generator(definitions, seed) {
  const dice = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 251 });
  let turn = 0;
  const pick = (choices) => choices[dice[turn++ % dice.length] % choices.length];

  /** Folds references, `allOf` and one of the alternatives into a single level. */
  function flatten({ $ref, allOf = [], anyOf, oneOf, ...own }) {
    const chosen = [anyOf, oneOf].filter(Boolean).map((list) => {
      const filled = list.filter((alternative) => alternative.type !== 'null');
      return pick(filled.length > 0 ? filled : list);
    });
    const parts = [...($ref ? [definitions[$ref.split('/').at(-1)]] : []), ...allOf, ...chosen];
    return parts.map(flatten).reduce(combine, own);
  }

  function generate(written, depth) {
    if (depth > 24) return null;
    const schema = flatten(written);
    if ('const' in schema) return schema.const;
    if (schema.enum) return pick(schema.enum.filter((value) => value !== null)) ?? null;
    const types = [schema.type ?? (schema.properties ? 'object' : schema.items ? 'array' : 'string')].flat();
    switch (types.find((type) => type !== 'null')) {
      case 'object':
        return objectOf(schema, depth);
      case 'array': {
        const wanted = depth <= OPTIONAL_DEPTH && !schema.uniqueItems ? 2 : 1;
        const length = Math.min(Math.max(schema.minItems ?? 0, wanted), schema.maxItems ?? Infinity);
        return Array.from({ length }, () => generate(schema.items ?? {}, depth + 1));
      }
      case 'string':
        return textOf(schema, seed);
      case 'boolean':
        return true;
      case undefined:
        return null;
      default:
        return numberOf(schema);
    }
  }

  function objectOf({ properties = {}, required = [], additionalProperties, minProperties, not }, depth) {
    if (properties.base64 && properties.filename) return { filename: 'note.txt', base64: FORMATS.byte };
    const open = Object.keys(properties).length === 0 && additionalProperties !== false;
    const offered = open ? ['key'] : Object.keys(properties);
    // An empty object writes nothing into a URL or a form.
    const atLeast = depth > 0 && required.length === 0 ? 1 : (minProperties ?? 0);
    const all = depth < OPTIONAL_DEPTH && (depth === 0 || !not);
    const optional = all ? offered : offered.slice(0, atLeast);
    const schemaOf = (name) =>
      properties[name] ?? (additionalProperties === true ? {} : additionalProperties);
    const names = [...new Set([...required, ...optional])];
    return Object.fromEntries(names.map((name) => [name, generate(schemaOf(name) || {}, depth + 1)]));
  }

  return generate;
}

function combine(first, second) {
  const properties = { ...first.properties };
  for (const [name, property] of Object.entries(second.properties ?? {})) {
    properties[name] = properties[name] ? { allOf: [properties[name], property] } : property;
  }
  const required = [...(first.required ?? []), ...(second.required ?? [])];
  return { ...first, ...second, ...(Object.keys(properties).length > 0 && { properties }), required };
}

const matching = new Map();

function textOf({ pattern, format, minLength = 0, maxLength = Infinity, examples = [] }, seed) {
  if (!pattern) return FORMATS[format] ?? TEXT.padEnd(minLength, 'x').slice(0, maxLength);
  try {
    const key = `${seed} ${pattern}`;
    const samples =
      matching.get(key) ?? fc.sample(fc.stringMatching(new RegExp(pattern)), { seed, numRuns: 20 });
    matching.set(key, samples);
    return samples.find((text) => text.length >= Math.max(minLength, 1) && text.length <= maxLength) ?? '';
  } catch {
    // fast-check cannot generate for a lookaround.
    return examples[0] ?? 'a';
  }
}

function numberOf({ minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf = 1 }) {
  const lowest = Number(minimum ?? (exclusiveMinimum === undefined ? 1 : Number(exclusiveMinimum) + 1));
  const highest = Number(maximum ?? (exclusiveMaximum === undefined ? Infinity : exclusiveMaximum - 0.5));
  return Math.min(Math.ceil(Math.max(lowest, 1) / multipleOf) * multipleOf, highest);
}
