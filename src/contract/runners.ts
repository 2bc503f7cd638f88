import { type Static, Type } from '@sinclair/typebox';
import { named, nullable, timestamp } from './shapes.js';

export const Runner = named(
  'Runner',
  Type.Object({
    subject: Type.String(),
    online: Type.Boolean({ description: 'Whether it has claimed, or waited to, in the last few seconds.' }),
    last_seen_at: nullable(timestamp()),
    tools: Type.Array(Type.String()),
  }),
);
export type Runner = Static<typeof Runner>;
