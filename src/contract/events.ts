import { type Static, Type } from '@sinclair/typebox';
import { anyObject, closed, label, named, nullable, pageQuery, timestamp } from './shapes.js';

export const Event = named(
  'Event',
  Type.Object(
    {
      id: Type.String({
        description: 'Its place among the events of its tenant. It also serves as a cursor.',
      }),
      type: Type.String(),
      timestamp: timestamp(),
      actor: Type.String({ description: 'The subject that caused it, or `operator` or `system`.' }),
      data: anyObject({
        description: "The resource's `id`, and its `status` and `metadata` where it has them.",
      }),
    },
    {
      examples: [
        {
          id: 'evt_0000000000000042',
          type: 'call.completed',
          timestamp: '2026-03-01T09:30:00.000Z',
          actor: 'system',
          data: {
            id: 'call_01kjm8x2v0000h7d3c9qzt5b1e',
            status: 'completed',
            tool: 'refund',
            metadata: {},
          },
        },
      ],
    },
  ),
);
export type Event = Static<typeof Event>;

export const EventPage = named(
  'EventPage',
  Type.Object({
    data: Type.Array(Event),
    next_cursor: nullable(Type.String(), {
      description: 'Where to go on. Null when nothing followed `cursor`: ask again later with the same one.',
    }),
  }),
);
export type EventPage = Static<typeof EventPage>;

export const EventQuery = closed({
  ...pageQuery,
  cursor: Type.Optional(
    label({ description: "A `next_cursor`, an event's `id`, or `now`. By default, the start." }),
  ),
  type: Type.Optional(
    label({
      maxLength: 2048,
      description: 'Types, separated by commas. `call.*` stands for all that begin with `call.`.',
      examples: ['approval.requested,batch.finished'],
    }),
  ),
});
export type EventQuery = Static<typeof EventQuery>;
