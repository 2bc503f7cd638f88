import { Secret, SecretInput, SecretOwnerQuery, SecretQuery } from '../contract/secrets.js';
import { NameParams, pageOf } from '../contract/shapes.js';
import { deleteSecret, describeSecret, listSecrets, putSecret } from '../credentials/secrets.js';
import { header, IfMatchHeader } from './http/headers.js';
import { ADMIN, route, stored } from './http/route.js';

const one = { roles: ADMIN, params: NameParams, query: SecretOwnerQuery };

export const secretRoutes = [
  route(
    {
      path: 'PUT /v1/secrets/:name',
      operationId: 'putSecret',
      summary: 'Set a secret',
      description: "No route returns its value. A user's own value is used before the tenant's.",
      ...one,
      headers: IfMatchHeader,
      body: SecretInput,
      answer: Secret,
      statuses: [200, 201],
    },
    async ({ platform, caller, params, query, body, request, reply }) => {
      const name = { name: params.name, userId: query.user_id };
      return stored(reply, await putSecret(platform, caller, name, body, header(request, 'if-match')));
    },
  ),

  route(
    {
      path: 'GET /v1/secrets',
      operationId: 'listSecrets',
      summary: 'List secrets, without their values',
      roles: ADMIN,
      query: SecretQuery,
      answer: pageOf(Secret),
    },
    ({ db, caller, query }) => listSecrets(db, caller.tenant.id, query),
  ),

  route(
    {
      path: 'GET /v1/secrets/:name',
      operationId: 'getSecret',
      summary: 'Read a secret, without its value',
      ...one,
      answer: Secret,
    },
    ({ db, caller, params, query }) =>
      describeSecret(db, caller.tenant.id, { name: params.name, userId: query.user_id }),
  ),

  route(
    { path: 'DELETE /v1/secrets/:name', operationId: 'deleteSecret', summary: 'Delete a secret', ...one },
    ({ db, caller, params, query }) => deleteSecret(db, caller, { name: params.name, userId: query.user_id }),
  ),
];
