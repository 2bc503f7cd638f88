import { expect, test } from 'vitest';
import { checkSchema, compileSchema, prepareArguments } from '../../src/schema/index.js';

const range = (length, make) => Array.from({ length }, (_, index) => make(index));

/** `length` definitions, each built around a reference to the next. */
function chain(length, link, last) {
  const $defs = Object.fromEntries(range(length, (index) => [index, link({ $ref: `#/$defs/${index + 1}` })]));
  return { $ref: '#/$defs/0', $defs: { ...$defs, [length]: last } };
}

/** The outcome of some work, and how often the event loop turned meanwhile. */
async function watchingTurns(work) {
  let turns = 0;
  let next = setImmediate(function count() {
    turns++;
    next = setImmediate(count);
  });
  const outcome = await work().finally(() => clearImmediate(next));
  return { outcome, turns };
}

test.each(['allOf', 'anyOf'])('%s that fans out 2^60 ways gets its true verdict', async (keyword) => {
  const schema = chain(60, (next) => ({ [keyword]: [{ ...next }, { ...next }] }), { required: ['a'] });
  expect((await prepareArguments(schema, { a: 1 })).errors).toEqual([]);
  expect(await (await compileSchema(schema)).validate({})).toEqual([
    { pointer: expect.any(String), detail: expect.stringMatching(/Required|none of the alternatives/) },
  ]);
});

test('fan-out that cannot be remembered ends at the step limit, giving way as it goes', async () => {
  const fanOut = chain(60, (next) => ({ allOf: [{ ...next }, { ...next }] }), {});
  const { outcome, turns } = await watchingTurns(() =>
    prepareArguments({ ...fanOut, unevaluatedProperties: false }, {}),
  );
  expect(outcome.errors[0].detail).toContain('too many steps');
  expect(turns).toBeGreaterThan(100);
});

test('a chain of references longer than the stack is an error, not a crash', async () => {
  const schema = chain(20_000, (next) => next, {});
  expect((await prepareArguments(schema, {})).errors[0].detail).toContain('nests over');
});

test('a recursive schema repairs a value of full depth', async () => {
  const schema = {
    properties: { n: { type: 'integer' }, next: { anyOf: [{ $ref: '#' }, { type: 'null' }] } },
  };
  const nested = (n) => range(127, () => 0).reduce((next) => ({ next }), { n });
  expect(await prepareArguments(schema, nested('1'))).toMatchObject({ arguments: nested(1), errors: [] });
});

test('uniqueItems finds the one repeat in a large array, giving way as it goes', async () => {
  const validator = await compileSchema({ uniqueItems: true });
  const items = [...range(50_000, (id) => ({ id })), { id: 7 }];
  const { outcome, turns } = await watchingTurns(() => validator.validate(items));
  expect(outcome).toEqual([{ pointer: '/50000', detail: 'Repeats item 7. Items must be unique.' }]);
  expect(turns).toBeGreaterThan(10);
});

test('compiling a schema of nearly 1 MiB gives way as it goes', async () => {
  const properties = Object.fromEntries(
    range(25_000, (index) => [`p${index}`, { type: 'string', minLength: 1 }]),
  );
  expect((await watchingTurns(() => checkSchema({ properties }, ''))).turns).toBeGreaterThan(10);
});

test('a large const is written out once, however many checks quote it', async () => {
  let reads = 0;
  const large = {
    get member() {
      reads++;
      return 1;
    },
  };
  const validator = await compileSchema({ items: { const: large } });
  reads = 0;
  expect(await validator.validate([1, 2, 3])).toHaveLength(3);
  expect(reads).toBe(1);
});

test('defaults cannot blow a small call up', async () => {
  const schema = {
    properties: { rows: { items: { properties: { text: { default: 'x'.repeat(100_000) } } } } },
  };
  const { errors } = await prepareArguments(schema, { rows: range(1000, () => ({})) });
  expect(errors[0].detail).toContain('too large');
});
