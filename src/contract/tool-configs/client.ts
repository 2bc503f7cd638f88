import { type Static, Type } from '@sinclair/typebox';
import { choice, closed, JsonSchema, named } from '../shapes.js';

export const ClientConfig = named(
  'ClientConfig',
  closed({
    input_schema: Type.Optional(JsonSchema),
    output_schema: Type.Optional(JsonSchema),
    preview: Type.Optional(
      choice(['arguments', 'command', 'diff'], { description: 'How a reviewer is shown the arguments.' }),
    ),
  }),
);
export type ClientConfig = Static<typeof ClientConfig>;
