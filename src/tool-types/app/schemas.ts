// A function's schemas as one tool offers them: with the tool's default input, and with its session.
import type { AppFunction } from '../../contract/apps.js';
import type { AppConfig } from '../../contract/tool-configs/app.js';
import { getOwn, isJsonObject, type JsonObject, type JsonValue, setOwn } from '../../json/index.js';
import type { Resolved } from '../tool-type.js';

const SESSION: JsonObject = {
  type: 'string',
  pattern: '^[\\w.:-]{0,128}$',
  description:
    'The session_id of an earlier result, to go on from there. Leave it out to start a new session.',
};

export function schemasOf(
  declared: AppFunction,
  config: AppConfig,
): Pick<Resolved, 'inputSchema' | 'outputSchema'> {
  const input = (declared.input_schema ?? { type: 'object' }) as JsonObject;
  const output = declared.output_schema as JsonObject | undefined;
  const inputSchema = withDefaults(input, (config.input ?? {}) as JsonObject);
  if (!config.session_enabled) return { inputSchema, outputSchema: output };
  return {
    inputSchema: withProperty(inputSchema, 'session', SESSION),
    outputSchema:
      output?.type === 'object' ? withProperty(output, 'session_id', { type: 'string' }) : undefined,
  };
}

/** As defaults of the schema they are filled in at the gate, so that a reviewer sees them. */
function withDefaults(schema: JsonObject, defaults: JsonObject): JsonObject {
  if (Object.keys(defaults).length === 0) return schema;
  const properties = { ...propertiesOf(schema) };
  for (const [name, value] of Object.entries(defaults)) {
    const property = getOwn(properties, name);
    setOwn<JsonValue>(properties, name, { ...(isJsonObject(property) && property), default: value });
  }
  if (!Array.isArray(schema.required)) return { ...schema, properties };
  return {
    ...schema,
    properties,
    required: schema.required.filter((name) => !Object.hasOwn(defaults, String(name))),
  };
}

function withProperty(schema: JsonObject, name: string, property: JsonObject): JsonObject {
  return { ...schema, properties: { ...propertiesOf(schema), [name]: property } };
}

export function propertiesOf(schema: Record<string, unknown> | undefined): JsonObject {
  return isJsonObject(schema?.properties) ? schema.properties : {};
}
