import { type Static, Type } from '@sinclair/typebox';
import { closed, JsonSchema, label, named, resourceName } from '../shapes.js';

export const McpConfig = named(
  'McpConfig',
  closed(
    {
      server: Type.Optional(resourceName({ description: 'The name of a registered MCP server.' })),
      integration_id: Type.Optional(resourceName({ description: 'Another name for `server`.' })),
      tool_name: label({ description: "The tool's name on that server." }),
      input_schema: Type.Optional(JsonSchema),
      output_schema: Type.Optional(JsonSchema),
    },
    { description: 'A tool of an MCP server.', examples: [{ server: 'tracker', tool_name: 'create_issue' }] },
  ),
);
export type McpConfig = Static<typeof McpConfig>;
