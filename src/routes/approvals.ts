import { approve, decideMany, reject } from '../approvals/decide.js';
import { heldCall, listApprovals } from '../approvals/read.js';
import { showApproval } from '../approvals/show.js';
import {
  Approval,
  ApprovalQuery,
  ApproveInput,
  DecideInput,
  DecideOutcomes,
  RejectInput,
} from '../contract/approvals.js';
import { IdParams, pageOf } from '../contract/shapes.js';
import { REVIEWERS, route } from './http/route.js';

const one = { roles: REVIEWERS, params: IdParams, answer: Approval };

export const approvalRoutes = [
  route(
    {
      path: 'GET /v1/approvals',
      operationId: 'listApprovals',
      summary: 'List approvals',
      roles: REVIEWERS,
      query: ApprovalQuery,
      answer: pageOf(Approval),
    },
    ({ engine, caller, query }) => listApprovals(engine, caller, query),
  ),

  route(
    { path: 'GET /v1/approvals/:id', operationId: 'getApproval', summary: 'Read an approval', ...one },
    async ({ engine, caller, params }) =>
      showApproval(engine, caller, await heldCall(engine, caller, params.id)),
  ),

  route(
    {
      path: 'POST /v1/approvals/:id/approve',
      operationId: 'approve',
      summary: 'Approve a held call',
      description: 'Edited arguments are validated and judged again. Repeating your own decision is 200.',
      ...one,
      body: ApproveInput,
    },
    async ({ engine, caller, params, body }) => {
      const { call, remembered } = await approve(engine, caller, params.id, body);
      return { ...(await showApproval(engine, caller, call)), remembered };
    },
  ),

  route(
    {
      path: 'POST /v1/approvals/:id/reject',
      operationId: 'reject',
      summary: 'Reject a held call',
      description: 'One rejection ends it. The model is told the reason.',
      ...one,
      body: RejectInput,
    },
    async ({ engine, caller, params, body }) =>
      showApproval(engine, caller, await reject(engine, caller, params.id, body.reason)),
  ),

  route(
    {
      path: 'POST /v1/approvals/decide',
      operationId: 'decideApprovals',
      summary: 'Decide several approvals, with an outcome for each',
      roles: REVIEWERS,
      body: DecideInput,
      answer: DecideOutcomes,
    },
    async ({ engine, caller, body }) => ({ data: await decideMany(engine, caller, body) }),
  ),
];
