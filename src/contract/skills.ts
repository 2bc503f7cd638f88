import { type Static, Type } from '@sinclair/typebox';
import { closed, named, resourceName, timestamp } from './shapes.js';

export const skillFields = {
  description: Type.String({
    minLength: 1,
    maxLength: 2000,
    description: 'What it does, and when to use it.',
  }),
  instructions: Type.String({
    minLength: 1,
    maxLength: 200_000,
    description: 'Markdown. `$ARGUMENTS` stands for what it is invoked with.',
  }),
};

export const SkillInput = named(
  'SkillInput',
  closed(
    {
      ...skillFields,
      name: Type.Optional(resourceName({ readOnly: true })),
      version: Type.Optional(Type.Integer({ readOnly: true })),
      updated_at: Type.Optional(timestamp({ readOnly: true })),
    },
    { examples: [{ description: 'How to handle a refund request.', instructions: '1. Look up the order…' }] },
  ),
);
export type SkillInput = Static<typeof SkillInput>;

export const Skill = named(
  'Skill',
  Type.Object({ name: Type.String(), ...skillFields, version: Type.Integer(), updated_at: timestamp() }),
);
export type Skill = Static<typeof Skill>;
