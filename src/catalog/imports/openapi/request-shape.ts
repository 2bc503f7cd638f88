// An operation's parameters and body in the terms of OpenAPI 3, whichever version described them.
import { listAt, objectAt, without } from '../../../formats/schemas/subschemas.js';
import type { JsonObject } from '../../../json/index.js';
import { essenceOf } from '../../../tool-types/http/media-types.js';
import { isSwagger, resolved, textOf } from './document.js';
import type { Operation } from './operations.js';

export const FORM = 'application/x-www-form-urlencoded';
export const MULTIPART = 'multipart/form-data';

export interface RequestShape {
  parameters: JsonObject[];
  requestBody: JsonObject;
}

const DELIMITED_STYLES = new Map([
  ['ssv', 'spaceDelimited'],
  ['tsv', 'tabDelimited'],
  ['pipes', 'pipeDelimited'],
]);

export function requestShapeOf(document: JsonObject, { fields, pathItem }: Operation): RequestShape {
  // An operation's own parameter replaces its path's of the same name and place.
  const declared = new Map(
    [...listAt(pathItem, 'parameters'), ...listAt(fields, 'parameters')]
      .map((parameter) => resolved(document, parameter))
      .map((parameter) => {
        const name = textOf(parameter.name);
        return [`${parameter.in} ${parameter.in === 'header' ? name.toLowerCase() : name}`, parameter];
      }),
  );
  const parameters = [...declared.values()];
  if (!isSwagger(document)) return { parameters, requestBody: resolved(document, fields.requestBody) };

  const consumes = listAt(fields.consumes === undefined ? document : fields, 'consumes').map(textOf);
  const body = parameters.find((parameter) => parameter.in === 'body');
  const formFields = parameters.filter((parameter) => parameter.in === 'formData');
  return {
    parameters: parameters
      .filter((parameter) => parameter.in !== 'body' && parameter.in !== 'formData')
      .map((parameter) => ({ ...parameter, ...styleOf(parameter), schema: schemaOf(parameter) })),
    requestBody: body ? swaggerBody(body, consumes) : swaggerForm(formFields, consumes),
  };
}

function swaggerBody(body: JsonObject, consumes: string[]): JsonObject {
  const types = consumes.length > 0 ? consumes : ['application/json'];
  return {
    ...body,
    content: Object.fromEntries(types.map((type) => [type, { schema: objectAt(body, 'schema') }])),
  };
}

function swaggerForm(fields: JsonObject[], consumes: string[]): JsonObject {
  if (fields.length === 0) return {};
  const types = consumes.map(essenceOf);
  const hasFile = fields.some((field) => [field.type, objectAt(field, 'items').type].includes('file'));
  const multipart = hasFile || (types.includes(MULTIPART) && !types.includes(FORM));
  const byName = (describe: (field: JsonObject) => JsonObject): JsonObject =>
    Object.fromEntries(fields.map((field) => [textOf(field.name), describe(field)]));
  const required = fields.filter((field) => field.required === true).map((field) => textOf(field.name));
  const schema = { type: 'object', properties: byName(schemaOf), required };
  return { content: { [multipart ? MULTIPART : FORM]: { schema, encoding: byName(styleOf) } } };
}

/** A Swagger parameter is its own schema, though some documents give it one as OpenAPI 3 does. */
function schemaOf(parameter: JsonObject): JsonObject {
  return { ...without(parameter, ['name', 'in', 'required', 'schema']), ...objectAt(parameter, 'schema') };
}

function styleOf(parameter: JsonObject): JsonObject {
  if (parameter.type !== 'array') return {};
  const format = textOf(parameter.collectionFormat);
  const commas = parameter.in === 'path' || parameter.in === 'header' ? 'simple' : 'form';
  return { style: DELIMITED_STYLES.get(format) ?? commas, explode: format === 'multi' };
}
