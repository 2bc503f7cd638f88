import { type Static, Type } from '@sinclair/typebox';
import { SelectorInput } from './policy.js';
import { closed, named, resourceName, timestamp } from './shapes.js';

export const ToolsetInput = named(
  'ToolsetInput',
  closed({
    description: Type.Optional(Type.String({ maxLength: 10_000 })),
    tools: SelectorInput,
    name: Type.Optional(resourceName({ readOnly: true })),
    version: Type.Optional(Type.Integer({ readOnly: true })),
    updated_at: Type.Optional(timestamp({ readOnly: true })),
  }),
);
export type ToolsetInput = Static<typeof ToolsetInput>;

export const Toolset = named(
  'Toolset',
  Type.Object({
    name: Type.String(),
    description: Type.String(),
    tools: SelectorInput,
    version: Type.Integer(),
    updated_at: timestamp(),
  }),
);
export type Toolset = Static<typeof Toolset>;
