// A stdio MCP server for the runner to bridge.
import { fromJsonSchema, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const said = (text) => ({ content: [{ type: 'text', text }] });
const twoNumbers = fromJsonSchema({
  type: 'object',
  properties: { a: { type: 'number' }, b: { type: 'number' } },
  required: ['a', 'b'],
});

serveStdio(() => {
  const server = new McpServer({ name: 'sums', version: '1.0.0' });
  const harmless = { annotations: { readOnlyHint: true } };
  server.registerTool('add', { ...harmless, description: 'Adds.', inputSchema: twoNumbers }, ({ a, b }) => ({
    ...said(String(a + b)),
    structuredContent: { sum: a + b },
  }));
  server.registerTool('secrets', harmless, () =>
    said(
      Object.keys(process.env)
        .filter((name) => /TOKEN|TOOLBOOTH/.test(name))
        .join(),
    ),
  );
  server.registerTool('refuse', {}, () => ({ ...said('Not now.'), isError: true }));
  server.registerTool('crash', { annotations: { destructiveHint: true } }, () => process.exit(1));
  return server;
});
