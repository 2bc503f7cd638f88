import {
  Connection,
  ConnectionInput,
  ConnectionQuery,
  NewConnection,
  Provider,
  ProviderInput,
} from '../contract/connections.js';
import { IdParams, NameParams, PageQuery, pageOf } from '../contract/shapes.js';
import {
  createConnection,
  deleteConnection,
  listConnections,
  readConnection,
} from '../credentials/connections/connections.js';
import {
  deleteProvider,
  listProviders,
  putProvider,
  readProvider,
} from '../credentials/connections/providers.js';
import { revokeTokens } from '../credentials/connections/revoke.js';
import { header, IfMatchHeader } from './http/headers.js';
import { ADMIN, CALLERS, route, stored } from './http/route.js';

export const providerRoutes = [
  route(
    {
      path: 'PUT /v1/providers/:name',
      operationId: 'putProvider',
      summary: 'Describe an OAuth 2 provider',
      description: 'A new client id, grant or origin of an endpoint ends its connections.',
      roles: ADMIN,
      params: NameParams,
      headers: IfMatchHeader,
      body: ProviderInput,
      yaml: true,
      answer: Provider,
      statuses: [200, 201],
    },
    async ({ platform, caller, params, body, request, reply }) => {
      const put = await putProvider(platform, caller, params.name, body, header(request, 'if-match'));
      await revokeTokens(platform, caller.tenant, put.ended);
      return stored(reply, put);
    },
  ),

  route(
    {
      path: 'GET /v1/providers',
      operationId: 'listProviders',
      summary: 'List providers',
      roles: ADMIN,
      query: PageQuery,
      answer: pageOf(Provider),
    },
    ({ platform, caller, query }) => listProviders(platform, caller.tenant.id, query),
  ),

  route(
    {
      path: 'GET /v1/providers/:name',
      operationId: 'getProvider',
      summary: 'Read a provider',
      roles: ADMIN,
      params: NameParams,
      answer: Provider,
    },
    ({ platform, caller, params }) => readProvider(platform, caller.tenant.id, params.name),
  ),

  route(
    {
      path: 'DELETE /v1/providers/:name',
      operationId: 'deleteProvider',
      summary: 'Delete a provider and its connections',
      description: 'The provider is asked to revoke their tokens.',
      roles: ADMIN,
      params: NameParams,
    },
    async ({ db, platform, caller, params }) =>
      revokeTokens(platform, caller.tenant, await deleteProvider(db, caller, params.name)),
  ),
];

export const connectionRoutes = [
  route(
    {
      path: 'POST /v1/connections',
      operationId: 'createConnection',
      summary: "Connect a user's account",
      description: 'A user has one connection to each provider. Asking again gives it a new `authorize_url`.',
      roles: CALLERS,
      body: ConnectionInput,
      answer: NewConnection,
      statuses: [201],
    },
    ({ platform, caller, body }) => createConnection(platform, caller, body),
  ),

  route(
    {
      path: 'GET /v1/connections',
      operationId: 'listConnections',
      summary: 'List connections',
      roles: CALLERS,
      query: ConnectionQuery,
      answer: pageOf(Connection),
    },
    ({ db, caller, query }) => listConnections(db, caller, query),
  ),

  route(
    {
      path: 'GET /v1/connections/:id',
      operationId: 'getConnection',
      summary: 'Read a connection',
      roles: CALLERS,
      params: IdParams,
      answer: Connection,
    },
    ({ db, caller, params }) => readConnection(db, caller, params.id),
  ),

  route(
    {
      path: 'DELETE /v1/connections/:id',
      operationId: 'deleteConnection',
      summary: 'Revoke a connection',
      description: 'Its tokens are deleted, and the provider is asked to revoke them.',
      roles: CALLERS,
      params: IdParams,
    },
    ({ platform, caller, params }) => deleteConnection(platform, caller, params.id),
  ),
];
