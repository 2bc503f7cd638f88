// Checks that publishing an app and publishing an agent both make.
import { invalidField } from '../../contract/problem.js';
import { echoedVersionFields, type PublishedVersion } from '../../contract/published.js';
import type { JsonObject } from '../../json/index.js';
import { checkSchema } from '../../schema/index.js';
import { urlFault } from '../http/check-target.js';

/** Leaves out what a GET added, so that sending it back makes no new version. */
export function withoutVersionFields<Input extends object>(
  input: Input,
): Omit<Input, keyof PublishedVersion> {
  const fields = Object.entries(input).filter(([name]) => !Object.hasOwn(echoedVersionFields, name));
  return Object.fromEntries(fields) as Omit<Input, keyof PublishedVersion>;
}

export async function checkOutputSchema(schema: object | undefined, pointer: string): Promise<void> {
  if (schema) await checkSchema(schema as JsonObject, pointer);
}

export async function checkInputSchema(
  schema: Record<string, unknown> | undefined,
  pointer: string,
): Promise<void> {
  await checkOutputSchema(schema, pointer);
  if (schema?.type !== undefined && ![schema.type].flat().includes('object')) {
    throw invalidField(
      `${pointer}/type`,
      'These values are an object, so the type must be "object".',
      'invalid_schema',
    );
  }
}

export function checkBaseUrl(url: string | undefined, pointer: string): void {
  if (url === undefined) return;
  const fault = /[?{]/.test(url) ? 'A base URL may not hold a query or a placeholder.' : urlFault(url);
  if (fault) throw invalidField(pointer, fault);
}
