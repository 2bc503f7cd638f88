import { type Static, type TObject, type TProperties, Type } from '@sinclair/typebox';
import { Value } from '@sinclair/typebox/value';
import type { Risk } from '../../contract/policy.js';
import type { ToolContext } from '../../sdk/tool-context.js';
import { ToolError } from '../../sdk/tool-error.js';
import type { LocalTool } from '../local-tool.js';
import type { Machine } from '../machine.js';
import { shapeErrors } from '../shape-errors.js';
import { closed } from '../shapes.js';

export type Builtin = (machine: Machine) => LocalTool;

type Category = 'read' | 'search' | 'file-edit' | 'execute' | 'language';

interface BuiltinSpec<Fields extends TProperties> {
  name: string;
  category: Category;
  /** Where it differs from the category's. */
  risk?: Risk;
  /** How a reviewer is shown the arguments, where that differs from the category's. */
  preview?: 'arguments';
  description: string | ((machine: Machine) => string);
  /** A field with a `default` may be left out. */
  input: Fields;
  run(args: Static<TObject<Fields>>, machine: Machine, context: ToolContext): Promise<unknown>;
}

const PREVIEWS: Partial<Record<Category, 'command' | 'diff'>> = { 'file-edit': 'diff', execute: 'command' };

export function builtin<Fields extends TProperties>(spec: BuiltinSpec<Fields>): Builtin {
  const { name, category, description } = spec;
  const risk = spec.risk ?? (PREVIEWS[category] ? 'caution' : 'safe');
  const shape = closed(spec.input);
  const required = ((shape.required ?? []) as string[]).filter(
    (field) => spec.input[field]?.default === undefined,
  );

  return (machine) => ({
    origin: "the runner's built-in tools",
    definition: {
      name,
      description: typeof description === 'string' ? description : description(machine),
      type: 'client',
      category,
      risk,
      require_approval: risk !== 'safe',
      idempotent: risk === 'safe',
      client: {
        input_schema: { ...shape, required },
        preview: spec.preview ? undefined : PREVIEWS[category],
      },
    },
    async run(given, context) {
      // The server has checked them too, but against a stored schema that may be another release's.
      const args = Value.Default(shape, { ...given });
      const errors = shapeErrors(shape, args);
      if (errors.length > 0) throw new ToolError('validation', `The argument ${errors.join('; ')}.`);
      return spec.run(args as Static<TObject<Fields>>, machine, context);
    },
  });
}

export const filePath = Type.String({ minLength: 1, description: "The file, from the workspace's root." });

export const folderPath = Type.String({ default: '.', description: "A folder, from the workspace's root." });

export const searchPath = Type.String({ default: '.', description: 'The file or folder to search.' });

export const includeIgnored = Type.Boolean({
  default: false,
  description: 'Include what .gitignore leaves out.',
});

export const matchLimit = Type.Integer({
  minimum: 1,
  maximum: 2000,
  default: 100,
  description: 'The most results to give.',
});

export const dryRun = Type.Boolean({ default: false, description: 'Give the diff and change nothing.' });

export const fileHash = Type.String({
  pattern: '^[0-9a-fA-F]{64}$',
  description:
    'The `hash` that read_file or the last edit gave. The edit fails if the file has changed since.',
});

/** The last fields of every tool that changes one file. */
export const editOptions = { expected_hash: Type.Optional(fileHash), dry_run: dryRun };

/** The last fields of every tool that changes several. */
export const patchOptions = {
  expected_hashes: Type.Optional(Type.Array(closed({ path: filePath, hash: fileHash }))),
  dry_run: dryRun,
};

export const replacement = {
  old_string: Type.String({ minLength: 1, description: 'The text to replace, without line numbers.' }),
  new_string: Type.String({ description: 'What to put in its place.' }),
  replace_all: Type.Optional(
    Type.Boolean({ description: 'Replace every match. Otherwise there must be one.' }),
  ),
};
