import { expect, test } from 'vitest';
import { z } from 'zod';
import {
  agentTool,
  appTool,
  array,
  boolean,
  callTool,
  enumOf,
  integer,
  internalTool,
  mcpTool,
  number,
  obj,
  optional,
  string,
  tool,
  webhookTool,
} from '../../src/sdk/index.js';
import { createTenant } from '../support/index.js';
import { sdk } from './support.js';

test('parameters become JSON Schema, with or without a handler', () => {
  const search = tool('search')
    .displayName('Search Files')
    .describe('Searches.')
    .param('pattern', string('A glob', { minLength: 1 }))
    .param('recursive', optional(boolean()))
    .param('limits', array(obj({ size: number(), depth: optional(integer()), unit: enumOf(['kb', 'mb']) })));
  const limit = {
    type: 'object',
    properties: {
      size: { type: 'number' },
      depth: { type: 'integer' },
      unit: { type: 'string', enum: ['kb', 'mb'] },
    },
    required: ['size', 'unit'],
  };
  const definition = {
    name: 'search',
    display_name: 'Search Files',
    description: 'Searches.',
    type: 'client',
    client: {
      input_schema: {
        type: 'object',
        properties: {
          pattern: { type: 'string', description: 'A glob', minLength: 1 },
          recursive: { type: 'boolean' },
          limits: { type: 'array', items: limit },
        },
        required: ['pattern', 'limits'],
      },
    },
  };
  expect(search.requireApproval().build()).toEqual({ ...definition, require_approval: true });
  expect(search.build()).toEqual(definition);
  expect({ ...search.handler(() => 1).build() }).toEqual(definition);
});

test('mistakes in a definition name their fix', () => {
  expect(() => tool('x').param('a', z.string()).build()).toThrow('give a whole schema to inputSchema()');
  expect(() => tool('x').param('a', string()).inputSchema({}).build()).toThrow('Use one of them');
  expect(() =>
    tool('x')
      .inputSchema({ '~standard': { vendor: 'old' } })
      .build(),
  ).toThrow('This old schema cannot give');
});

test('an MCP tool names its server and its tool there', () => {
  expect(mcpTool('issues', 'github', 'list_issues').build()).toMatchObject({
    type: 'mcp',
    mcp: { server: 'github', tool_name: 'list_issues' },
  });
});

test('the server stores what each builder makes', async () => {
  const admin = sdk((await createTenant()).admin);
  await admin.apps.put('acme/echo', {
    runtime: 'javascript',
    source: 'export const run = (input) => input;',
  });
  await admin.agents.put('acme/helper', {
    instructions: 'Help.',
    model: { provider: 'anthropic', name: 'm' },
  });
  const builders = [
    tool('zod')
      .inputSchema(z.object({ n: z.int().min(1) }))
      .outputSchema(z.string())
      .preview('command'),
    callTool('get', 'https://shop.example.com/{{args.id}}')
      .method('GET')
      .param('id', string())
      .header('x-a', '1')
      .auth({ type: 'bearer', secret: 'TOKEN' })
      .set({ cache_ttl: 5 }),
    webhookTool('hook', 'https://shop.example.com')
      .secret('${{secrets.KEY}}')
      .mode('async')
      .risk('dangerous')
      .cost('cheap', 0.5),
    appTool('echo', 'acme/echo@latest').function('run').input({ a: 1 }).sessionEnabled().timeout(5),
    agentTool('helper', 'acme/helper@1').deferred().category('people'),
    internalTool('find', 'meta', 'tool_search').hidden().idempotent(),
  ];
  for (const builder of builders) expect(await admin.tools.put(builder)).toMatchObject(builder.build());
  expect((await admin.imports.tools(builders)).unchanged).toHaveLength(builders.length);
  expect((await admin.tools.get('zod')).client.input_schema.properties.n).toMatchObject({
    type: 'integer',
    minimum: 1,
  });
});
