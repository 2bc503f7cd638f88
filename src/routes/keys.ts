import { createKey, listKeys, readKey, revokeKey, updateKey } from '../access/keys.js';
import { Key, KeyInput, KeyPatch, NewKey } from '../contract/keys.js';
import { IdParams, PageQuery, pageOf } from '../contract/shapes.js';
import { storeRestrictions } from '../tenants/restrictions.js';
import { ADMIN, route } from './http/route.js';

const one = { roles: ADMIN, allUsers: false, params: IdParams };

export const keyRoutes = [
  route(
    {
      path: 'POST /v1/keys',
      operationId: 'createKey',
      summary: 'Create a key',
      description:
        "It is no wider than its maker's own `user_ids`, `tools` and `rules`, which it gets where it names none. A maker with `user_ids` also gives only its own `groups`, and no more time than it has left.",
      roles: ADMIN,
      allUsers: false,
      body: KeyInput,
      answer: NewKey,
      statuses: [201],
    },
    async ({ db, catalog, caller, body }) =>
      createKey(db, caller, body, await storeRestrictions(body, () => catalog.vocabulary(caller.tenant))),
  ),

  route(
    {
      path: 'GET /v1/keys',
      operationId: 'listKeys',
      summary: 'List keys',
      roles: ADMIN,
      query: PageQuery,
      answer: pageOf(Key),
    },
    (context) => listKeys(context, context.caller.tenant.id, context.query),
  ),

  route(
    { path: 'GET /v1/keys/:id', operationId: 'getKey', summary: 'Read a key', ...one, answer: Key },
    ({ db, caller, params }) => readKey(db, caller.tenant.id, params.id),
  ),

  route(
    {
      path: 'PATCH /v1/keys/:id',
      operationId: 'updateKey',
      summary: "Change a key's groups or `confirms_users`, or let it expire",
      description:
        'New groups apply at once, also to held calls. A key that merely expires stops none of its calls.',
      ...one,
      body: KeyPatch,
      answer: Key,
    },
    ({ db, caller, params, body }) => updateKey(db, caller, params.id, body),
  ),

  route(
    {
      path: 'DELETE /v1/keys/:id',
      operationId: 'deleteKey',
      summary: 'Revoke a key',
      description: 'Its tokens die with it, and its held and queued calls are denied.',
      ...one,
    },
    ({ db, caller, params }) => revokeKey(db, caller, params.id),
  ),
];
