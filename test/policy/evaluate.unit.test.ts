import fc from 'fast-check';
import { expect, test } from 'vitest';
import { couldRun, evaluate } from '../../src/policy/evaluate.js';
import { normalizePolicy } from '../../src/policy/policy.js';
import { question, toolFacts, vocabulary } from './fixtures.js';

const policyOf = (input = {}) => ({ ...normalizePolicy(input, vocabulary), version: 1, updated_at: null });
const rule = (effect, when = undefined, fields = {}) => ({
  name: `${effect} ${when}`,
  effect,
  when,
  ...fields,
});
const verdictOn = (policy, tool = {}, fields = {}) =>
  evaluate(policyOf(policy), question({ tool: toolFacts(tool), ...fields }));

test.each([
  ['paranoid', ['ask', 'ask', 'ask', 'deny']],
  ['balanced', ['allow', 'ask', 'ask', 'deny']],
  ['trusting', ['allow', 'allow', 'ask', 'deny']],
  ['unrestricted', ['allow', 'allow', 'allow', 'deny']],
])('the %s preset', (preset, effects) => {
  const risks = ['safe', 'caution', 'dangerous', 'blocked'];
  expect(risks.map((risk) => verdictOn({ preset }, { risk }).decision.effect)).toEqual(effects);
});

test.each([
  ['cost above the limit asks', {}, { cost_usd: 1.01 }, 'ask', 'cost'],
  ['cost at the limit does not', {}, { cost_usd: 1 }, 'allow', 'preset'],
  ['an expensive tool asks', { preset: 'unrestricted' }, { cost_tier: 'expensive' }, 'ask', 'cost'],
  [
    'allow lifts preset and cost',
    { rules: [rule('allow')] },
    { risk: 'dangerous', cost_usd: 9 },
    'allow',
    'tenant',
  ],
  [
    'allow does not lift require_approval',
    { rules: [rule('allow')] },
    { require_approval: true },
    'ask',
    'tool',
  ],
  ['allow does not lift blocked', { rules: [rule('allow')] }, { risk: 'blocked' }, 'deny', 'tool'],
  ['the first match speaks', { rules: [rule('allow'), rule('deny')] }, {}, 'allow', 'tenant'],
  ['a failing deny denies', { rules: [rule('deny', 'args.x'), rule('allow')] }, {}, 'deny', 'tenant'],
  [
    'so does one on text that is no number',
    { rules: [rule('deny', 'double("5,000") > 100.0')] },
    {},
    'deny',
    'tenant',
  ],
  ['or on empty text', { rules: [rule('deny', 'int("") > 100')] }, {}, 'deny', 'tenant'],
  ['a failing allow asks', { rules: [rule('allow', 'args.x'), rule('allow')] }, {}, 'ask', 'tenant'],
  [
    'a failure does not hide a later deny',
    { rules: [rule('ask', 'args.x'), rule('deny')] },
    {},
    'deny',
    'tenant',
  ],
])('%s', (_name, policy, tool, effect, source) => {
  expect(verdictOn(policy, tool).decision).toMatchObject({ effect, source });
});

test('an ask inherits the terms it omits, and is grantable only at a quorum of 1 and without a failure', () => {
  const policy = {
    approval: { groups: ['ops'], expires_in: 60 },
    rules: [rule('ask', 'true', { approval: { quorum: 2 } })],
  };
  const layers = [
    { source: 'key', rules: [rule('ask', 'args.x'), rule('ask', 'true', { approval: { groups: [] } })] },
  ];
  expect(verdictOn(policy, {}, { layers }).asks).toMatchObject([
    { quorum: 2, groups: ['ops'], expiresIn: 60, grantable: false },
    { quorum: 1, groups: ['ops'], grantable: false },
    { quorum: 1, groups: [], grantable: true },
  ]);
});

test("an ask's id follows its rule's meaning, not its wording", () => {
  const idWith = (fields) => verdictOn({ rules: [{ ...rule('ask', 'true'), ...fields }] }).asks[0].id;
  expect(idWith({ reason: 'Reworded.' })).toBe(idWith({}));
  const changed = [{}, { when: '1 == 1' }, { tools: ['refund'] }, { approval: { groups: ['legal'] } }];
  expect(new Set(changed.map(idWith)).size).toBe(changed.length);
});

test('budgets apply to the tools that they name, under keys that outlast their limits', () => {
  const budgets = (calls) => [
    { per: 'user', calls },
    { per: 'session', usd: 5 },
    { per: 'tenant', usd: 0.3 },
    { per: 'subject', tools: ['grep'], calls },
  ];
  const chargesAt = (calls) =>
    verdictOn({ budgets: budgets(calls) }, { cost_usd: 0.1 }, { userId: 'ada' }).charges;
  expect(chargesAt(2)).toMatchObject([
    { amount: 1n, limit: 2n, description: '2 calls per user' },
    { amount: 100_000n, limit: 5_000_000n },
    { amount: 100_000n, limit: 300_000n },
  ]);
  expect(chargesAt(9)[0].key).toBe(chargesAt(2)[0].key);
});

const conditions = [
  undefined,
  'args.n > 5',
  'args.n < 3',
  'args.missing',
  'tool.risk == "safe"',
  'session.mode == "plan"',
];
const selectors = fc.constantFrom(undefined, true, [], ['tool:refund'], ['!tool:refund'], ['max_risk:safe']);
const terms = fc.record(
  { quorum: fc.integer({ min: 1, max: 3 }), groups: fc.subarray(['a', 'b']) },
  { requiredKeys: [] },
);
const rules = fc
  .array(
    fc.record({
      effect: fc.constantFrom('allow', 'ask', 'deny'),
      when: fc.constantFrom(...conditions),
      tools: selectors,
      approval: terms,
    }),
    { maxLength: 3 },
  )
  .map((list) =>
    list.map((item, n) => ({
      ...item,
      name: `r${n}`,
      approval: item.effect === 'ask' ? item.approval : undefined,
    })),
  );
const layer = fc.record({ source: fc.constantFrom('key', 'session', 'agent'), tools: selectors, rules });
const policies = fc
  .record({ preset: fc.constantFrom('paranoid', 'trusting'), approval: terms, rules })
  .map(policyOf);
const questions = fc
  .record({
    tool: fc
      .record({
        name: fc.constantFrom('refund', 'grep'),
        risk: fc.constantFrom('safe', 'caution', 'dangerous'),
        require_approval: fc.boolean(),
        cost_usd: fc.nat(2),
      })
      .map(toolFacts),
    args: fc.record({ n: fc.nat(9) }, { requiredKeys: [] }),
    session: fc.constantFrom(null, { id: 's', mode: 'plan' }),
    layers: fc.array(layer, { maxLength: 2 }),
  })
  .map(question);

test('a lower layer never loosens a decision or drops an ask', () => {
  const strictness = ({ decision }) => ['allow', 'ask', 'deny'].indexOf(decision.effect);
  const tightens = fc.property(policies, questions, layer, fc.nat(2), (policy, asked, added, at) => {
    const before = evaluate(policy, asked);
    const after = evaluate(policy, { ...asked, layers: asked.layers.toSpliced(at, 0, added) });
    expect(strictness(after)).toBeGreaterThanOrEqual(strictness(before));
    if (after.decision.effect !== 'deny') expect(after.asks).toEqual(expect.arrayContaining(before.asks));
  });
  fc.assert(tightens, { seed: 7, numRuns: 1000 });
});

test('a tool that the catalog leaves out is denied whatever the arguments', () => {
  let leftOut = 0;
  const sound = fc.property(policies, questions, (policy, asked) => {
    if (couldRun(policy, asked.tool, asked.layers, asked.toolsets, { session: asked.session })) return;
    leftOut++;
    expect(evaluate(policy, asked).decision.effect).toBe('deny');
  });
  fc.assert(sound, { seed: 7, numRuns: 1000 });
  expect(leftOut).toBeGreaterThan(100);
});

test.each([
  [[rule('deny', 'args.n > 5')], true],
  [[rule('allow', 'args.n < 3'), rule('deny')], true],
  [[rule('deny', 'args.n > 5'), rule('deny')], false],
  [[rule('deny', 'args.n > 5 || tool.name == "refund"')], false],
])('couldRun under %j is %j', (list, expected) => {
  expect(couldRun(policyOf({ rules: list }), toolFacts(), [], new Map())).toBe(expected);
});
