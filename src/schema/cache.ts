import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '../contract/limits.js';
import { invalidField } from '../contract/problem.js';
import { type JsonObject, stringifyJson } from '../json/index.js';
import { compile } from './compile.js';
import type { CompiledSchema } from './node.js';
import { perform, TooCostly } from './work.js';

const byIdentity = new WeakMap<JsonObject, Promise<CompiledSchema>>();
const byContent = new LRUCache<string, Promise<CompiledSchema>>({
  max: 4096,
  maxSize: 8 * LIMITS.schemaBytes,
});

/** The compiled form of a schema, which its caller must not change afterwards. */
export function compiled(schema: JsonObject): Promise<CompiledSchema> {
  const known = byIdentity.get(schema);
  if (known) return known;
  const text = stringifyJson(schema);
  const digest = createHash('sha256').update(text).digest('base64');
  const result = byContent.get(digest) ?? compileWithinLimits(schema, '');
  byContent.set(digest, result, { size: text.length });
  byIdentity.set(schema, result);
  return result;
}

/**
 * Throws `invalid_schema`, with field errors beneath `pointer`, unless the schema can be stored and used.
 * It caches nothing, so that an import of thousands of schemas does not push out those in use.
 */
export async function checkSchema(schema: JsonObject, pointer: string): Promise<void> {
  const bytes = Buffer.byteLength(stringifyJson(schema));
  if (bytes > LIMITS.schemaBytes) {
    const detail = `The schema is ${bytes} bytes, over the limit of 1 MiB. Move repeated parts to "$defs", or split the tool.`;
    throw invalidField(pointer, detail, 'invalid_schema');
  }
  await compileWithinLimits(schema, pointer);
}

async function compileWithinLimits(schema: JsonObject, pointer: string): Promise<CompiledSchema> {
  try {
    return await perform(compile(schema, pointer));
  } catch (error) {
    if (!(error instanceof TooCostly)) throw error;
    throw invalidField(pointer, 'The schema is too complex to compile. Simplify it.', 'invalid_schema');
  }
}
