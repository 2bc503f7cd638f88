import type { CallConfig } from '../../../contract/tool-configs/call.js';
import { mergeParts } from '../../../formats/schemas/merge.js';
import { objectAt, requiredOf, typesOf } from '../../../formats/schemas/subschemas.js';
import type { JsonObject, JsonValue } from '../../../json/index.js';
import { essenceOf, isJsonType, isTextType } from '../../../tool-types/http/media-types.js';
import type { Writing } from '../../../tool-types/http/styles.js';
import { textOf } from './document.js';
import { plainProse } from './keywords.js';
import { described, type Input, typesOfSchema, writingOf } from './parameters.js';
import { FORM, MULTIPART } from './request-shape.js';
import { fileSchema, type SchemaLibrary } from './schema-library.js';

type Encoding = NonNullable<CallConfig['body']>;

export interface Body {
  encoding: Encoding;
  /** Where it is not the one that the encoding implies. */
  contentType?: string;
  /** The body's fields or, if `whole`, the one input that is all of it. */
  inputs: Input[];
  whole: boolean;
  /** The schema of fields beyond those named, where the document allows any. */
  otherFields?: JsonValue;
}

const NO_BODY: Body = { encoding: 'none', inputs: [], whole: false };

/** Best first: JSON keeps every type and all nesting. */
const ENCODINGS: Encoding[] = ['json', 'form', 'multipart', 'raw'];

const IMPLIED_TYPES = new Set(['application/json', FORM, MULTIPART]);

/** Rules about the body as a whole, which could not be kept once its fields stand among the parameters. */
const WHOLE_BODY_RULES = [
  'not',
  'if',
  'patternProperties',
  'propertyNames',
  'minProperties',
  'maxProperties',
  'dependentRequired',
  'dependentSchemas',
];

/** `takesOtherFields` says whether arguments that nothing names would go to the body. */
export function bodyOf(requestBody: JsonObject, library: SchemaLibrary, takesOtherFields: boolean): Body {
  const content = objectAt(requestBody, 'content');
  const rank = (type: string): number =>
    ENCODINGS.indexOf(encodingOf(type)) * 2 + (IMPLIED_TYPES.has(essenceOf(type)) ? 0 : 1);
  const [mediaType] = Object.keys(content).sort((a, b) => rank(a) - rank(b));
  if (mediaType === undefined) return NO_BODY;

  const media = objectAt(content, mediaType);
  const encoding = encodingOf(mediaType);
  const contentType = IMPLIED_TYPES.has(mediaType) || mediaType.includes('*') ? undefined : mediaType;
  const asWhole = (schema: JsonObject, sentAs = encoding): Body => {
    const input = {
      place: 'body',
      name: 'body',
      schema,
      required: requestBody.required === true,
      writing: {},
    } as const;
    return { encoding: sentAs, contentType, inputs: [input], whole: true };
  };
  const written = described(media.schema, requestBody);
  if (encoding === 'raw' || written.format === 'binary') return asWhole(rawSchema(written, mediaType), 'raw');

  const schema = library.convert(written, encoding === 'multipart');
  const { schema: merged, hadAlternatives } = mergeParts(schema, library.definitions);
  const { additionalProperties: otherFields = false } = merged;
  const properties = objectAt(merged, 'properties');
  if (Object.keys(properties).length === 0) {
    const empty = merged.additionalProperties === false && !hadAlternatives;
    return empty ? { ...NO_BODY, encoding, contentType } : asWhole(schema);
  }
  const splits =
    !hadAlternatives &&
    typesOf(merged).every((type) => type === 'object' || type === 'null') &&
    !WHOLE_BODY_RULES.some((keyword) => keyword in merged) &&
    (otherFields === false || takesOtherFields);
  if (!splits) return asWhole(schema);

  const required = new Set(requiredOf(merged));
  const readOnly = new Set(library.readOnlyNames(written));
  const names = [...new Set([...Object.keys(properties), ...required])];
  const inputs = names
    .filter((name) => !readOnly.has(name) && properties[name] !== false)
    .map((name): Input => {
      const field = objectAt(properties, name);
      const declared = objectAt(objectAt(media, 'encoding'), name);
      const writing =
        encoding === 'json' ? {} : fieldWriting(declared, encoding, typesOfSchema(field, library));
      return { place: 'body', name, schema: field, required: required.has(name), writing };
    });
  return { encoding, contentType, inputs, whole: false, otherFields };
}

function encodingOf(mediaType: string): Encoding {
  const essence = essenceOf(mediaType);
  if (isJsonType(essence) || essence === '*/*' || essence === 'application/*') return 'json';
  if (essence === FORM) return 'form';
  return essence === MULTIPART ? 'multipart' : 'raw';
}

function rawSchema(written: JsonObject, mediaType: string): JsonObject {
  if (written.format === 'binary' || !isTextType(mediaType)) return fileSchema(written);
  const description = `${plainProse(textOf(written.description))} The body, as ${mediaType} text.`.trim();
  return { type: 'string', description };
}

/** A field with no style of its own is written by its content type, which for an object is JSON. */
function fieldWriting(declared: JsonObject, encoding: Encoding, types: string[]): Writing {
  if (declared.style !== undefined || declared.explode !== undefined)
    return writingOf(declared, 'body', types);
  const contentType = textOf(declared.contentType).trim();
  if (/^[\w.+-]+\/[\w.+-]+$/.test(contentType) && (encoding === 'multipart' || isJsonType(contentType))) {
    return { content_type: contentType };
  }
  if (encoding === 'multipart') return {};
  if (types.includes('object')) return { content_type: 'application/json' };
  return types.includes('array') ? writingOf({}, 'body', types) : {};
}
