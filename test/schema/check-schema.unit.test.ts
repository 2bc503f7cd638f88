import { expect, test } from 'vitest';
import { checkSchema } from '../../src/schema/index.js';

const DRAFT_07 = 'http://json-schema.org/draft-07/schema#';

test.each([
  [{ properties: { a: { type: 'strng' } } }, '/properties/a/type', 'Did you mean "string"?'],
  [{ type: 'dict' }, '/type', 'Did you mean "object"?'],
  [{ type: ['string', null] }, '/type', 'Did you mean "null"?'],
  [{ properties: { 'a/b': 'string' } }, '/properties/a~1b', 'Expected a schema'],
  [{ properties: { a: { required: true } } }, '/properties/a/required', 'list of property names'],
  [{ items: [{}] }, '/items', 'prefixItems'],
  [{ exclusiveMinimum: true }, '/exclusiveMinimum', 'the bound itself'],
  [{ minLength: -1 }, '/minLength', '0 or more'],
  [{ multipleOf: 0 }, '/multipleOf', 'above 0'],
  [{ anyOf: [] }, '/anyOf', 'one or more'],
  [{ $schema: 'http://json-schema.org/draft-04/schema#' }, '/$schema', 'not a supported dialect'],
  [{ $ref: 'http://127.0.0.1:1/schema.json' }, '/$ref', 'never fetched'],
  [{ $ref: '#/$defs/gone' }, '/$ref', 'points to nothing'],
  [{ $ref: '#/constructor' }, '/$ref', 'points to nothing'],
  [{ $ref: '#/parts/a', parts: { a: { type: 7 } } }, '/parts/a/type', 'not a type'],
  [{ $ref: '#' }, '', 'never end'],
  [{ $defs: { a: { anyOf: [{ not: { $ref: '#/$defs/a' } }] } } }, '/$defs/a/anyOf/0/not', 'never end'],
  [{ pattern: '(' }, '/pattern', 'unterminated group'],
  [{ patternProperties: { '[': {} } }, '/patternProperties/[', 'regular expression'],
  [{ description: 'é'.repeat(600_000) }, '', 'limit of 1 MiB'],
])('refuses a broken schema, saying where and why (%#)', async (schema, pointer, detail) => {
  await expect(checkSchema(schema, '/input_schema')).rejects.toMatchObject({
    code: 'invalid_schema',
    extras: { errors: [{ pointer: `/input_schema${pointer}`, detail: expect.stringContaining(detail) }] },
  });
});

test.each([
  { properties: { next: { $ref: '#' } } },
  { $schema: DRAFT_07, items: [{}], additionalItems: false },
  { properties: { $ref: { type: 'string' }, type: { default: { $ref: 'not a reference' } } } },
  { pattern: '^[\\w-.]+\\_(?!x)$', 'x-vendor': { type: 'anything' } },
  { $ref: '#/$defs/100%', $defs: { '100%': {} } },
])('accepts %j', async (schema) => {
  await expect(checkSchema(schema, '')).resolves.toBeUndefined();
});
