import { approve, decideMany, reject } from '../approvals/decide.js';
import { heldCall, listApprovals } from '../approvals/read.js';
import { showApproval } from '../approvals/show.js';
import { ApprovalPage, ApprovalSearch } from '../contract/approval-list.js';
import { Approval, ApproveInput, DecideInput, DecideOutcomes, RejectInput } from '../contract/approvals.js';
import { IdParams } from '../contract/shapes.js';
import { OVERSEERS, REVIEWERS, route } from './http/route.js';

const one = { roles: REVIEWERS, endUsers: true, params: IdParams, answer: Approval };

export const approvalRoutes = [
  route(
    {
      path: 'GET /v1/approvals',
      operationId: 'listApprovals',
      summary: 'List approvals',
      roles: OVERSEERS,
      endUsers: true,
      query: ApprovalSearch,
      answer: ApprovalPage,
    },
    (context) => listApprovals(context, context.caller, context.query),
  ),

  route(
    {
      path: 'GET /v1/approvals/:id',
      operationId: 'getApproval',
      summary: 'Read an approval',
      ...one,
      roles: OVERSEERS,
    },
    async (context) =>
      showApproval(context, context.caller, await heldCall(context, context.caller, context.params.id)),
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
    async (context) => {
      const { caller, params, body } = context;
      const { call, remembered } = await approve(context, caller, params.id, body);
      return { ...(await showApproval(context, caller, call)), remembered };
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
    async (context) =>
      showApproval(
        context,
        context.caller,
        await reject(context, context.caller, context.params.id, context.body.reason),
      ),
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
    async (context) => ({ data: await decideMany(context, context.caller, context.body) }),
  ),
];
