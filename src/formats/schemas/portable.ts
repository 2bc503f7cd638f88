import type { JsonObject } from '../../json/index.js';
import type { Warn } from '../provider.js';
import { mergeParts } from './merge.js';
import { withLocalReferences, withUsedDefinitions } from './references.js';
import { mapSubschemas, objectAt, typesOf, without } from './subschemas.js';

const COMBINATORS = ['oneOf', 'anyOf', 'allOf'];
const REFUSED_AT_ROOT = ['not', 'enum', 'const'];

/** A schema that every provider takes: a plain object at the root, local references, and `items` on each array. */
export function toPortable(stored: JsonObject, warn: Warn): JsonObject {
  const root = withPlainRoot(withLocalReferences(stored, warn), warn);
  return withItems({ ...root, type: 'object', properties: objectAt(root, 'properties') });
}

function withPlainRoot(schema: JsonObject, warn: Warn): JsonObject {
  const combinators = COMBINATORS.filter((keyword) => keyword in schema);
  let root = schema;
  if (combinators.length > 0 || '$ref' in schema) {
    const merged = mergeParts(schema, objectAt(schema, '$defs'));
    root = merged.schema;
    if (combinators.length > 0 || merged.hadAlternatives) {
      warn(
        `the root's ${combinators.join(' and ') || 'union'} is merged into one object, which providers require. ` +
          'The stored schema is still enforced.',
      );
    }
  }
  const refused = REFUSED_AT_ROOT.filter((keyword) => keyword in root);
  if (refused.length > 0) {
    warn(`the root's ${refused.join(' and ')} is left out, which providers require. It is still enforced.`);
    root = without(root, refused);
  }
  return root === schema ? schema : withUsedDefinitions(root);
}

/** OpenAI refuses an array schema without `items`. */
function withItems(schema: JsonObject): JsonObject {
  const mapped = mapSubschemas(schema, withItems);
  const lacksItems = typesOf(mapped).includes('array') && (mapped.items ?? true) === true;
  return lacksItems ? { ...mapped, items: {} } : mapped;
}
