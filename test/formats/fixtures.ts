import { exportTools } from '../../src/formats/index.js';

export function tool(inputSchema, fields = {}) {
  return {
    name: 'act',
    displayName: null,
    description: 'Acts.',
    risk: 'caution',
    idempotent: false,
    inputSchema,
    ...fields,
  };
}

export function object(properties, rest = {}) {
  return { type: 'object', properties, ...rest };
}

/** What one schema becomes in a format. */
export function exported(format, inputSchema, options = {}) {
  const { tools, warnings } = exportTools(format, [tool(inputSchema)], options);
  const definition = tools[0].function ?? tools[0].functionDeclarations?.[0] ?? tools[0];
  const { parameters, input_schema, parametersJsonSchema, inputSchema: mcp, strict } = definition;
  return { schema: parameters ?? input_schema ?? parametersJsonSchema ?? mcp, strict, warnings };
}

export function call(fields = {}) {
  return {
    id: 'call_1',
    tool: 'act',
    status: 'completed',
    arguments: {},
    proposed_arguments: {},
    edited: false,
    result: null,
    error: null,
    warnings: [],
    erased_at: null,
    ...fields,
  };
}
