import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileSchema } from '../../src/schema/index.js';

const errorsOf = async (pattern, text) => (await compileSchema({ pattern })).validate(text);

test('patterns mean what they mean in ECMAScript', async () => {
  const atoms =
    String.raw`a b . \s \S \w \W \d \b ^ $ | [^\s] [^\S] [\s\S] [\s-a] [a-\s] [\w-.] [[:alpha:]] [^] [] [^^] [a-b-c]
    \u00e9 \u{1F600} \p{L} \P{Lu} \p{Letter} \x41 \- \^ \/ \A \z \n \v [\b] (a|b) (?<n>a) (?=a) (?<!b) (a)\1 a{,2} a{02}`.split(
      /\s+/,
    );
  const piece = fc.tuple(fc.constantFrom(...atoms), fc.constantFrom('', '', '*', '+?', '{2}', '{1,2}'));
  const patterns = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.flat().join(''));
  const texts = fc.string({ unit: fc.constantFrom(...'aabAz1-^/:] \n\r\v\b\u00a0\u2028é'), maxLength: 4 });
  const native = (pattern, flags) => {
    try {
      return new RegExp(pattern, flags);
    } catch {
      return undefined;
    }
  };
  await fc.assert(
    fc.asyncProperty(patterns, fc.array(texts, { minLength: 6 }), async (pattern, samples) => {
      const expected = native(pattern, 'u') ?? native(pattern, '');
      fc.pre(expected !== undefined);
      for (const text of samples)
        expect((await errorsOf(pattern, text)).length === 0).toBe(expected.test(text));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([40, 200_000])('a catastrophic pattern gets its true verdict on %i characters', async (length) => {
  expect(await errorsOf('^(a+)+$', `${'a'.repeat(length)}!`)).toEqual([
    { pointer: '', detail: 'Must match the pattern "^(a+)+$".' },
  ]);
  expect(await errorsOf('^(a+)+$', 'a'.repeat(length))).toEqual([]);
});

test('a catastrophic lookahead is refused, also under "not", and other patterns still work', async () => {
  const validator = await compileSchema({ not: { pattern: '^(?=(a+)+$)' } });
  const [refused, other] = await Promise.all([
    validator.validate(`${'a'.repeat(60)}!`),
    errorsOf('^(?!b)', 'a'),
  ]);
  expect(refused).toEqual([{ pointer: '', detail: expect.stringContaining('takes too long') }]);
  expect(other).toEqual([]);
});
