import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  canonicalJson,
  ExactNumber,
  getOwn,
  indentedJson,
  JsonSyntaxError,
  JsonText,
  parseJson,
  pointerTo,
  setOwn,
  stringifyJson,
} from '../../src/json/index.js';

const seeded = { seed: 1, numRuns: 300 };
const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);

describe('parsing and writing again', () => {
  test.each([
    '9007199254740993',
    '-9223372036854775808',
    '0.1234567890123456789012345',
    '1e400',
    '1e-400',
    '{"id":18446744073709551615,"ids":[9007199254740995,1]}',
    '"\\u0000"',
    '"\\ud800"',
    '{"__proto__":{"admin":true},"constructor":9007199254740995}',
    '{"__proto__":9007199254740995}',
    '["9007199254740995","\\\\",9007199254740995,"\\"9007199254740995"]',
  ])('keeps %s', (text) => {
    expect(stringifyJson(parseJson(text))).toBe(text);
  });

  test('agrees with the native parser wherever doubles lose nothing', () => {
    const property = fc.property(fc.jsonValue(), (value) => {
      const text = JSON.stringify(value);
      expect(stringifyJson(parseJson(text))).toBe(text);
    });
    fc.assert(property, seeded);
  });

  test('keeps integers of any size beside any text', () => {
    const property = fc.property(fc.bigInt(), fc.string({ unit: 'binary' }), (integer, text) => {
      const source = `[${JSON.stringify(text)},${integer}]`;
      expect(stringifyJson(parseJson(source))).toBe(source);
    });
    fc.assert(property, seeded);
  });

  test('gives a plain number where that is exact', () => {
    expect(parseJson('[9007199254740991,1.5,1e21,9007199254740992]')).toEqual([
      9007199254740991,
      1.5,
      1e21,
      new ExactNumber('9007199254740992'),
    ]);
  });

  test('skips a byte order mark', () => {
    expect(parseJson('\uFEFF{\r\n"a": 1}\r\n')).toEqual({ a: 1 });
  });

  test('splices in stored text and bigints as they are', () => {
    const value = { stored: new JsonText('{"price":"$& $1"}'), id: 2n ** 64n };
    expect(stringifyJson(value)).toBe('{"stored":{"price":"$& $1"},"id":18446744073709551616}');
  });
});

describe('bad JSON', () => {
  test.each(['', '{', '{"a":}', '[1,]', '"open', '01', '-', 'NaN', '{9007199254740995:1}', '1 2'])(
    'refuses %j',
    (text) => expect(() => parseJson(text)).toThrow(JsonSyntaxError),
  );

  test('says where it breaks, without quoting it', () => {
    const broken = () => parseJson('{\n  "token": "hunter2"\n  "next": 1}');
    expect(broken).toThrow(/line 3, column 3/);
    expect(broken).not.toThrow(/hunter2/);
    expect(() => parseJson('{"token": hunter2}')).not.toThrow(/hunter2/);
  });

  test('allows 128 levels and no more, not counting brackets in strings', () => {
    expect(() => parseJson(nested(128))).not.toThrow();
    expect(() => parseJson(JSON.stringify(nested(500)))).not.toThrow();
    expect(() => parseJson(nested(129))).toThrow(/128 levels/);
    expect(() => parseJson(nested(1_000_000))).toThrow(/128 levels/);
  });
});

test('canonical text ignores the order of keys, and nothing else', () => {
  const canonical = (text: string) => canonicalJson(parseJson(text));
  expect(canonical('{"b":{"y":1,"x":2},"a":[2,1]}')).toBe('{"a":[2,1],"b":{"x":2,"y":1}}');
  expect(canonical('9007199254740993')).not.toBe(canonical('9007199254740992'));
  expect(canonical('{"__proto__":1}')).not.toBe(canonical('{}'));
});

test("a user's key never reaches the prototype", () => {
  const object = {};
  expect(getOwn(object, 'constructor')).toBeUndefined();
  setOwn(object, '__proto__', { admin: true });
  expect(Object.getPrototypeOf(object)).toBe(Object.prototype);
  expect(getOwn(object, '__proto__')).toEqual({ admin: true });
});

test('a pointer escapes its steps', () => {
  expect(pointerTo('/a', 'b/~c')).toBe('/a/b~1~0c');
});

test('indentation never multiplies the size of a text', () => {
  const deep = `${'['.repeat(120)}${'1,'.repeat(20_000)}1${']'.repeat(120)}`;
  expect(indentedJson(parseJson(deep))).toBe(deep);
  const rows = Array.from({ length: 20_000 }, (_, id) => ({ id, tags: ['a'] }));
  expect(indentedJson({ rows })).toBe(JSON.stringify({ rows }, null, 2));
});

test('an exact number under the key __proto__ is a member like any other', () => {
  const text = '{"__proto__":9007199254740995,"a":{"__proto__":{"b":1e999}}}';
  expect(stringifyJson(parseJson(text))).toBe(text);
});

describe('the canonical form of JSON text', () => {
  test.each([
    ['{"a":1,"a_b":"x.y","b":null}', '{"a":1,"a_b":"x.y","b":null}'],
    ['{"b":1,"a":2}', '{"a":2,"b":1}'],
    ['{"a":1,"a":2}', '{"a":2}'],
    ['{"a": 1}', '{"a":1}'],
    ['{"a":1} ', '{"a":1}'],
    ['{"a":1.0}', '{"a":1}'],
    ['{"a":1e2}', '{"a":100}'],
    ['{"a":"\\u0041"}', '{"a":"A"}'],
    ['{"a":{"c":1,"b":2}}', '{"a":{"b":2,"c":1}}'],
    ['{"a":9007199254740993}', '{"a":9007199254740993}'],
    ['{}', '{}'],
    ['1', '1'],
  ])('%s is %s', (text, canonical) => {
    expect(canonicalJson(new JsonText(text))).toBe(canonical);
  });
});
