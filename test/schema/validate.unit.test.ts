import { describe, expect, test } from 'vitest';
import { parseJson } from '../../src/json/index.js';
import { compileSchema } from '../../src/schema/index.js';

const errorsOf = async (schema, value) => (await compileSchema(schema)).validate(value);
const DRAFT_07 = '"$schema":"http://json-schema.org/draft-07/schema#"';

// Schema, a value that fits and one that does not, as text so that every digit survives.
test.each([
  ['{"type":"integer"}', '9007199254740993', '9007199254740993.5'],
  ['{"type":"integer"}', '1e400', '1e-400'],
  ['{"const":9007199254740993}', '9007199254740993.0', '9007199254740992'],
  ['{"enum":[[1e21]]}', '[1000000000000000000000]', '[1000000000000000000001]'],
  ['{"maximum":9223372036854775807}', '9223372036854775807', '9223372036854775808'],
  ['{"minimum":-9223372036854775808}', '-9223372036854775808', '-9223372036854775809'],
  ['{"exclusiveMinimum":9007199254740992}', '9007199254740993', '9007199254740992'],
  ['{"exclusiveMaximum":0}', '-1e-999', '0'],
  ['{"multipleOf":2}', '9007199254740994', '9007199254740993'],
  ['{"multipleOf":0.01}', '19.99', '19.991'],
  ['{"multipleOf":8}', '1e999999999', '1e2'],
  ['{"uniqueItems":true}', '[9007199254740992,9007199254740993]', '[{"a":1,"b":2},{"b":2,"a":1.0}]'],
  ['{"maxLength":2}', '"😀😀"', '"abc"'],
  ['{"format":"email","minLength":1}', '"not an address"', '""'],
  ['{"required":["constructor","__proto__"]}', '{"constructor":1,"__proto__":1}', '{"constructor":1}'],
  ['{"contains":{"type":"null"},"maxContains":1}', '[1,null]', '[null,null]'],
  ['{"if":{"required":["a"]},"then":{"required":["b"]}}', '{"b":1}', '{"a":1}'],
  ['{"oneOf":[{"minimum":1},{"maximum":5}]}', '9', '3'],
  ['{"propertyNames":{"maxLength":1}}', '{"a":1}', '{"ab":1}'],
  ['{"anyOf":[{"properties":{"a":{"const":1}}},true],"unevaluatedProperties":false}', '{"a":1}', '{"a":2}'],
  ['{"allOf":[{"prefixItems":[true]}],"unevaluatedItems":false}', '[1]', '[1,2]'],
  ['{"$ref":"https://json-schema.org/draft/2020-12/schema"}', '{"not":{}}', '{"not":{"type":"text"}}'],
  [
    '{"$ref":"list","$defs":{"a":{"$dynamicAnchor":"T","type":"null"},"b":{"$id":"list","items":{"$dynamicRef":"#T"},"$defs":{"c":{"$dynamicAnchor":"T"}}}}}',
    '[null]',
    '[1]',
  ],
  [`{${DRAFT_07},"items":[{"type":"string"}],"additionalItems":false}`, '["a"]', '["a",1]'],
  [`{${DRAFT_07},"dependencies":{"a":["b"],"b":{"required":["c"]}}}`, '{"b":1,"c":1}', '{"a":1,"b":1}'],
  [`{${DRAFT_07},"$ref":"#n","maximum":1,"definitions":{"n":{"$id":"#n","type":"number"}}}`, '5', '"5"'],
])('%s takes %s and refuses %s', async (schema, good, bad) => {
  expect(await errorsOf(parseJson(schema), parseJson(good))).toEqual([]);
  expect(await errorsOf(parseJson(schema), parseJson(bad))).not.toEqual([]);
});

test('schemas that share an $id never meet', async () => {
  const $id = 'https://example.com/shared';
  expect(await errorsOf({ $id, type: 'string' }, 'a')).toEqual([]);
  expect(await errorsOf({ $id, type: 'number' }, 'a')).toHaveLength(1);
  await expect(compileSchema({ $ref: $id })).rejects.toThrow('never fetched');
});

describe('errors', () => {
  const payment = {
    oneOf: [
      { properties: { kind: { const: 'card' }, last4: { type: 'string' } } },
      { properties: { kind: { const: 'bank' } }, required: ['iban'] },
    ],
  };
  const city = { properties: { city: { type: 'string' } } };

  test.each([
    [{ items: { maximum: 5 } }, [1, 6], '/1', 'Must be at most 5.'],
    [{ enum: ['open', 'closed'] }, 'Closed', '', 'Must be one of "open", "closed". Did you mean "closed"?'],
    [
      { ...city, additionalProperties: false },
      { citty: '' },
      '/citty',
      'Unknown property. Did you mean "city"?',
    ],
    [
      { ...city, required: ['city'] },
      { City: '' },
      '/city',
      'Required, but missing. Expected a string. Was "City" meant to be "city"?',
    ],
    [{ anyOf: [{ type: 'string' }, { type: 'null' }] }, 1, '', 'Expected a string or null, got an integer.'],
    [{ anyOf: [{ const: 1 }, { const: 2 }] }, 3, '', 'Must be one of 1, 2.'],
    [{ anyOf: [city, { type: 'null' }] }, { city: [] }, '/city', 'Expected a string, got an array.'],
    [payment, { kind: 'card', last4: 1 }, '/last4', 'Expected a string, got an integer.'],
    [payment, { kind: 'cheque' }, '/kind', 'Must be one of "card", "bank".'],
    [
      { anyOf: [{ required: ['a'] }, { required: ['b'] }] },
      {},
      '',
      'Fits none of the alternatives. Fix one: (1) /a: Required, but missing. (2) /b: Required, but missing.',
    ],
  ])('name the field and the fix (%#)', async (schema, value, pointer, detail) => {
    expect(await errorsOf(schema, value)).toEqual([{ pointer, detail }]);
  });

  test('cut a huge key short', async () => {
    const [error] = await errorsOf({ additionalProperties: false }, { ['k'.repeat(100_000)]: 1 });
    expect(error.pointer).toBe(`/${'k'.repeat(200)}…`);
  });

  test('are few and short', async () => {
    const words = Array.from({ length: 5000 }, (_, index) => `word${index}`);
    const errors = await errorsOf({ items: { enum: words } }, Array(1000).fill(0));
    expect(errors).toHaveLength(8);
    expect(errors[0].detail).toMatch(/^.{1,250} and 4980 more\.$/);
  });
});
