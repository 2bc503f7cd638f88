import { type Static, Type } from '@sinclair/typebox';
import { anyJson, closed, named } from './shapes.js';

export const ImportQuery = closed({
  dry_run: Type.Optional(Type.Boolean({ description: 'Reports what would change, and stores nothing.' })),
});
export type ImportQuery = Static<typeof ImportQuery>;

const names = Type.Array(Type.String());

export const ImportReport = named(
  'ImportReport',
  Type.Object({
    created: names,
    updated: names,
    unchanged: names,
    skipped: Type.Array(Type.Object({ name: Type.String(), reason: Type.String() })),
    warnings: Type.Array(Type.String()),
    changes: Type.Array(
      Type.Object({ name: Type.String(), pointer: Type.String(), from: anyJson(), to: anyJson() }),
      { description: 'What differs in the updated tools. At most the first 1,000 differences.' },
    ),
  }),
);
export type ImportReport = Static<typeof ImportReport>;
