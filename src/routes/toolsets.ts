import { deleteToolset, listToolsets, putToolset, readToolset } from '../catalog/toolsets.js';
import { NameParams, PageQuery, pageOf } from '../contract/shapes.js';
import { Toolset, ToolsetInput } from '../contract/toolsets.js';
import { header, IfMatchHeader } from './http/headers.js';
import { EVERY_ROLE, route, stored } from './http/route.js';

const writing = { roles: ['admin', 'runner'], keysOnly: true, params: NameParams } as const;

export const toolsetRoutes = [
  route(
    {
      path: 'PUT /v1/toolsets/:name',
      operationId: 'putToolset',
      summary: 'Give a selector a name',
      ...writing,
      headers: IfMatchHeader,
      body: ToolsetInput,
      yaml: true,
      answer: Toolset,
      statuses: [200, 201],
    },
    async ({ catalog, caller, params, body, request, reply }) =>
      stored(reply, await putToolset(catalog, caller, params.name, body, header(request, 'if-match'))),
  ),

  route(
    {
      path: 'GET /v1/toolsets',
      operationId: 'listToolsets',
      summary: 'List toolsets',
      roles: EVERY_ROLE,
      query: PageQuery,
      answer: pageOf(Toolset),
    },
    ({ db, caller, query }) => listToolsets(db, caller.tenant.id, query),
  ),

  route(
    {
      path: 'GET /v1/toolsets/:name',
      operationId: 'getToolset',
      summary: 'Read a toolset',
      roles: EVERY_ROLE,
      params: NameParams,
      answer: Toolset,
    },
    ({ db, caller, params }) => readToolset(db, caller.tenant.id, params.name),
  ),

  route(
    {
      path: 'DELETE /v1/toolsets/:name',
      operationId: 'deleteToolset',
      summary: 'Delete a toolset',
      ...writing,
    },
    ({ db, caller, params }) => deleteToolset(db, caller, params.name),
  ),
];
