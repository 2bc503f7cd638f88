import { importMcp } from '../catalog/imports/mcp.js';
import { ImportQuery, ImportReport } from '../contract/imports.js';
import { McpImport, McpServer, McpServerInput } from '../contract/mcp-servers.js';
import { NameParams, PageQuery, pageOf } from '../contract/shapes.js';
import { deleteServer, listServers, putServer, readServer } from '../tool-types/mcp/servers.js';
import { header, IfMatchHeader } from './http/headers.js';
import { ADMIN, route, stored } from './http/route.js';

export const mcpServerRoutes = [
  route(
    {
      path: 'PUT /v1/mcp-servers/:name',
      operationId: 'putMcpServer',
      summary: 'Register an MCP server',
      description:
        'Nothing is sent to it yet. Calls that are already made keep the address they were made with.',
      roles: ADMIN,
      params: NameParams,
      headers: IfMatchHeader,
      body: McpServerInput,
      yaml: true,
      answer: McpServer,
      statuses: [200, 201],
    },
    async ({ db, caller, params, body, request, reply }) =>
      stored(reply, await putServer(db, caller, params.name, body, header(request, 'if-match'))),
  ),

  route(
    {
      path: 'GET /v1/mcp-servers',
      operationId: 'listMcpServers',
      summary: 'List MCP servers',
      roles: ADMIN,
      query: PageQuery,
      answer: pageOf(McpServer),
    },
    ({ db, caller, query }) => listServers(db, caller.tenant.id, query),
  ),

  route(
    {
      path: 'GET /v1/mcp-servers/:name',
      operationId: 'getMcpServer',
      summary: 'Read an MCP server',
      roles: ADMIN,
      params: NameParams,
      answer: McpServer,
    },
    ({ db, caller, params }) => readServer(db, caller.tenant.id, params.name),
  ),

  route(
    {
      path: 'DELETE /v1/mcp-servers/:name',
      operationId: 'deleteMcpServer',
      summary: 'Delete an MCP server',
      description: 'Its tools leave the catalog, and new calls to them fail.',
      roles: ADMIN,
      params: NameParams,
    },
    ({ db, caller, params }) => deleteServer(db, caller, params.name),
  ),

  route(
    {
      path: 'POST /v1/imports/mcp',
      operationId: 'importMcp',
      summary: "Import an MCP server's tools",
      description:
        'Definitions are pinned. Importing again shows what the server has changed, and makes new versions.',
      roles: ADMIN,
      query: ImportQuery,
      body: McpImport,
      answer: ImportReport,
    },
    ({ catalog, caller, query, body }) => importMcp(catalog, caller, body, query.dry_run),
  ),
];
