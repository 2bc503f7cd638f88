import type { TSchema } from '@sinclair/typebox';
import { Value, type ValueError, ValueErrorType } from '@sinclair/typebox/value';

/** What is wrong with a value, a line for each field. Empty if it fits. */
export function shapeErrors(shape: TSchema, value: unknown): string[] {
  if (Value.Check(shape, value)) return [];
  const byField = new Map<string, string>();
  for (const error of Value.Errors(shape, value)) {
    if (!byField.has(error.path)) byField.set(error.path, explain(error));
  }
  return [...byField].map(([path, problem]) => `${path.slice(1).replaceAll('/', '.') || 'it'} ${problem}`);
}

function explain({ type, schema, message }: ValueError): string {
  if (type === ValueErrorType.ObjectRequiredProperty) return 'is missing';
  if (type === ValueErrorType.ObjectAdditionalProperties) {
    return `is unknown (known here: ${Object.keys(schema.properties).join(', ')})`;
  }
  if (Array.isArray(schema.enum)) return `must be one of ${schema.enum.join(', ')}`;
  return `is invalid: ${message.toLowerCase()}`;
}
