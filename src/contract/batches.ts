import { type Static, Type } from '@sinclair/typebox';
import { isJsonObject, valueAtPath } from '../json/index.js';
import { Call, callSetting } from './calls.js';
import { Format } from './catalog.js';
import { SelectorInput } from './policy.js';
import {
  anyJson,
  anyObject,
  choice,
  closed,
  label,
  named,
  nullable,
  pageQuery,
  timestamp,
  WHEN_NO_LIST,
} from './shapes.js';

/** Where replies and messages keep their calls. A chat message may have a list as `content` too, so that is last. */
const PLACES_OF_CALLS = [
  'choices[0].message.tool_calls',
  'candidates[0].content.parts',
  'message.tool_calls',
  'content.parts',
  'tool_calls',
  'output',
  'parts',
  'content',
];

function whatToSend(given: unknown): string {
  const holdsList = (place: string): boolean =>
    isJsonObject(given) && Array.isArray(valueAtPath(given, place.replace('[0]', '.0')));
  const place = PLACES_OF_CALLS.find(holdsList);
  return place
    ? `This is a whole reply or message. Send its "${place}" as "calls".`
    : `Expected array. Send the provider's "tool_calls", "output", "content" or "parts" as "calls".`;
}

export const BatchInput = named(
  'BatchInput',
  closed(
    {
      format: Format,
      calls: Type.Array(anyJson(), {
        maxItems: 10_000,
        description:
          "The provider's own array: `tool_calls`, `output`, `content` or `parts`. Items that are not tool calls are skipped.",
        [WHEN_NO_LIST]: whatToSend,
      }),
      tools: Type.Optional(SelectorInput),
      ...callSetting,
    },
    {
      examples: [
        {
          format: 'anthropic',
          calls: [{ type: 'tool_use', id: 'toolu_01', name: 'refund', input: { order: 'A-1001' } }],
        },
      ],
    },
  ),
);
export type BatchInput = Static<typeof BatchInput>;

export const BatchSummary = named(
  'BatchSummary',
  Type.Object({
    id: Type.String({ examples: ['batch_01kd9x2v7q8r4m5n6p7s8t9v0w'] }),
    status: choice(['open', 'final']),
    format: Format,
    subject: Type.String(),
    user_id: nullable(Type.String()),
    session_id: nullable(Type.String()),
    metadata: anyObject(),
    created_at: timestamp(),
  }),
);
export type BatchSummary = Static<typeof BatchSummary>;

export const Batch = named(
  'Batch',
  Type.Object({
    ...BatchSummary.properties,
    calls: Type.Array(Call),
    results: nullable(Type.Array(anyObject()), {
      description:
        "Null until all calls are final. Then one for each call, in order, in the provider's shape.",
    }),
  }),
);
export type Batch = Static<typeof Batch>;

export const BatchQuery = closed({
  session_id: Type.Optional(label()),
  user_id: Type.Optional(label()),
  ...pageQuery,
});
export type BatchQuery = Static<typeof BatchQuery>;
