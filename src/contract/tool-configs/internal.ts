import type { Static } from '@sinclair/typebox';
import { closed, label, named } from '../shapes.js';

export const InternalConfig = named(
  'InternalConfig',
  closed(
    {
      category: label({ description: "The built-in's category, as `GET /v1/builtins` lists it." }),
      operation: label({ description: "The built-in's name. Its category's prefix may be left out." }),
    },
    { examples: [{ category: 'meta', operation: 'tool_search' }] },
  ),
);
export type InternalConfig = Static<typeof InternalConfig>;
