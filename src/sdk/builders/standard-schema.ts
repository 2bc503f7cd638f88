// Schemas of Zod and of any other library that follows Standard JSON Schema (standardschema.dev).
import { ToolError } from '../tool-error.js';

export type JsonSchema = Record<string, unknown>;

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Validation = { readonly value?: unknown; readonly issues?: readonly Issue[] | undefined };

export interface StandardSchema<Output = unknown> {
  readonly '~standard': {
    readonly vendor: string;
    readonly types?: { readonly output: Output } | undefined;
    readonly jsonSchema: Record<
      'input' | 'output',
      (options: { readonly target: 'draft-2020-12' }) => JsonSchema
    >;
    readonly validate?: (value: unknown) => Validation | Promise<Validation>;
  };
}

export function isStandard(schema: object): schema is StandardSchema {
  return '~standard' in schema;
}

export function toJsonSchema(schema: StandardSchema | JsonSchema, side: 'input' | 'output'): JsonSchema {
  if (!isStandard(schema)) return schema;
  const { vendor, jsonSchema } = schema['~standard'];
  if (!jsonSchema) {
    throw new Error(
      `This ${vendor} schema cannot give its JSON Schema. Use a version that follows Standard JSON Schema, or convert it first.`,
    );
  }
  const { $schema: _draft, ...converted } = jsonSchema[side]({ target: 'draft-2020-12' });
  return converted;
}

/** Applies what JSON Schema cannot say, such as refinements and transforms. */
export async function parseWith(schema: StandardSchema, value: unknown): Promise<unknown> {
  const outcome = (await schema['~standard'].validate?.(value)) ?? { value };
  if (outcome.issues) throw new ToolError('validation', outcome.issues.map(describeIssue).join('; '));
  return outcome.value;
}

function describeIssue({ message, path = [] }: Issue): string {
  const pointer = path.map((step) => `/${String(typeof step === 'object' ? step.key : step)}`).join('');
  return pointer ? `${pointer}: ${message}` : message;
}
