// Trying policy without running anything: on one call, or on those that are stored.
import { type Static, Type } from '@sinclair/typebox';
import { CallInput } from './calls.js';
import { Decision, Effect, PolicyInput } from './policy.js';
import { anyObject, closed, label, named, nullable, timestamp } from './shapes.js';

export const ExplainInput = named(
  'ExplainInput',
  closed(
    {
      ...CallInput.properties,
      key_id: Type.Optional(label({ description: 'For an admin: judge the call as if this key made it.' })),
    },
    { examples: CallInput.examples },
  ),
);
export type ExplainInput = Static<typeof ExplainInput>;

export const Explanation = named(
  'Explanation',
  Type.Object({
    decision: Decision,
    arguments: anyObject({ description: 'As the rules saw them: repaired, with defaults and fixed values.' }),
    layers: Type.Array(
      named(
        'LayerVerdict',
        Type.Object({
          ...Decision.properties,
          effect: nullable(Effect, { description: 'Null if it has no say.' }),
        }),
      ),
      { description: 'What each source says on its own, before budgets and grants.' },
    ),
    asks: Type.Array(
      Type.Object({
        ...Decision.properties,
        quorum: Type.Integer(),
        groups: Type.Array(Type.String()),
        expires_in: Type.Number(),
      }),
      { description: 'What an approval would have to meet.' },
    ),
    budgets: Type.Array(Type.Object({ description: Type.String(), has_room: Type.Boolean() })),
  }),
);
export type Explanation = Static<typeof Explanation>;

export const BacktestInput = named(
  'BacktestInput',
  closed(
    {
      policy: PolicyInput,
      since: Type.Optional(timestamp()),
      before: Type.Optional(timestamp()),
      limit: Type.Optional(
        Type.Integer({
          minimum: 0,
          maximum: 10_000,
          default: 1000,
          description: 'The most `changes` to list.',
        }),
      ),
    },
    {
      examples: [
        {
          policy: {
            rules: [{ name: 'big', tools: ['tool:refund'], when: 'args.cents > 10000', effect: 'ask' }],
          },
        },
      ],
    },
  ),
);
export type BacktestInput = Static<typeof BacktestInput>;

const shift = {
  from: Effect,
  to: Effect,
  source: Type.String({ description: 'What decides under the draft.' }),
  rule: nullable(Type.String()),
};

export const Backtest = named(
  'Backtest',
  Type.Object({
    evaluated: Type.Integer(),
    changed: Type.Integer(),
    skipped: Type.Integer({ description: 'Calls that were erased, or failed before policy was asked.' }),
    totals: Type.Array(Type.Object({ ...shift, count: Type.Integer() }), {
      description: 'All the changes, counted by kind. The most frequent come first.',
    }),
    changes: Type.Array(
      Type.Object({ call_id: Type.String(), tool: Type.String(), ...shift, reason: Type.String() }),
      { description: 'The newest changes, up to `limit`.' },
    ),
  }),
);
export type Backtest = Static<typeof Backtest>;
