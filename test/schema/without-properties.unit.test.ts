import { expect, test } from 'vitest';
import { compileSchema, withoutProperties } from '../../src/schema/index.js';

const full = () => ({ properties: { org: { type: 'string' }, q: {} }, required: ['org', 'q'] });
const shown = { properties: { q: {} }, required: ['q'] };

test.each([
  [full(), shown],
  [{ allOf: [full()] }, { allOf: [shown] }],
  [{ oneOf: [full()] }, { oneOf: [shown] }],
  [
    { $ref: '#/$defs/input', $defs: { input: full() } },
    { $ref: '#/$defs/input', $defs: { input: shown } },
  ],
  [{ properties: { nested: full() } }, { properties: { nested: full() } }],
])('hides a top-level property of %j, and leaves the original alone', (schema, expected) => {
  const before = structuredClone(schema);
  expect(withoutProperties(schema, ['org'])).toEqual(expected);
  expect(schema).toEqual(before);
});

test('a nested value that shares the root definition keeps the property', async () => {
  const node = { properties: { org: {}, child: { $ref: '#/$defs/node' } }, required: ['org'] };
  const { validate } = await compileSchema(
    withoutProperties({ $ref: '#/$defs/node', $defs: { node } }, ['org']),
  );
  expect(await validate({})).toEqual([]);
  expect(await validate({ child: {} })).toMatchObject([{ pointer: '/child/org' }]);
});

test('a reference to the hidden property does not dangle', async () => {
  const schema = { properties: { from: { type: 'string' }, to: { $ref: '#/properties/from' } } };
  const { validate } = await compileSchema(withoutProperties(schema, ['from']));
  expect(await validate({ from: 1, to: 1 })).toMatchObject([{ pointer: '/to' }]);
});
