import { cancelCall } from '../calls/cancel.js';
import { listCalls, visibleCall } from '../calls/read.js';
import { showCall } from '../calls/show.js';
import { submitCall } from '../calls/submit.js';
import { waitForCall } from '../calls/wait.js';
import { Call, CallInput, CallQuery, WaitQuery } from '../contract/calls.js';
import { IdParams, pageOf } from '../contract/shapes.js';
import { AdmissionHeaders, admissionHeaders } from './http/headers.js';
import { CALLERS, EVERY_ROLE, onAbandon, route } from './http/route.js';

export const callRoutes = [
  route(
    {
      path: 'POST /v1/calls',
      operationId: 'createCall',
      summary: 'Call a tool',
      description:
        'An unknown tool is 404 and invalid arguments are 422; both are also recorded, as the failed call that `call_id` names. A repeat under the same `Idempotency-Key` is 200.',
      roles: CALLERS,
      admits: true,
      query: WaitQuery,
      headers: AdmissionHeaders,
      body: CallInput,
      answer: Call,
      statuses: [201, 200],
    },
    async ({ engine, caller, body, query, request, reply }) => {
      const options = { onAbandon: onAbandon(reply), ...admissionHeaders(request) };
      const { call, replayed } = await submitCall(engine, caller, body, query, options);
      if (replayed) reply.code(200);
      return showCall(call);
    },
  ),

  route(
    {
      path: 'GET /v1/calls',
      operationId: 'listCalls',
      summary: 'List calls, newest first',
      roles: EVERY_ROLE,
      query: CallQuery,
      answer: pageOf(Call),
    },
    ({ engine, caller, query }) => listCalls(engine, caller, query),
  ),

  route(
    {
      path: 'GET /v1/calls/:id',
      operationId: 'getCall',
      summary: 'Read a call, or wait for it',
      description: '`wait` holds the answer until the call is final, or in a status that `until` lists.',
      roles: EVERY_ROLE,
      params: IdParams,
      query: WaitQuery,
      answer: Call,
    },
    async ({ engine, caller, params: { id }, query, reply }) => {
      const call = { id, tenant_id: caller.tenant.id };
      return showCall(
        await waitForCall(engine, call, () => visibleCall(engine, caller, id), query, onAbandon(reply)),
      );
    },
  ),

  route(
    {
      path: 'POST /v1/calls/:id/cancel',
      operationId: 'cancelCall',
      summary: 'Cancel a call and its children',
      description:
        'A request that was already sent ends as `outcome_unknown`, unless the tool is idempotent.',
      roles: CALLERS,
      params: IdParams,
      answer: Call,
    },
    async ({ engine, caller, params }) => showCall(await cancelCall(engine, caller, params.id)),
  ),
];
