import { checkDraft, warningsOnDraft } from '../calls/gate/draft.js';
import { CheckedPolicy, Policy, PolicyInput, PolicyQuery } from '../contract/policy.js';
import { PageQuery, pageOf } from '../contract/shapes.js';
import { currentPolicy, listPolicyVersions, putPolicy } from '../tenants/policies.js';
import { header, IfMatchHeader } from './http/headers.js';
import { ADMIN, OVERSEERS, route } from './http/route.js';

export const policyRoutes = [
  route(
    {
      path: 'PUT /v1/policy',
      operationId: 'putPolicy',
      summary: 'Replace the policy',
      description: 'If it has a fault, the old policy stays.',
      roles: ADMIN,
      // Even a dry run counts every user's held calls.
      allUsers: true,
      headers: IfMatchHeader,
      query: PolicyQuery,
      body: PolicyInput,
      yaml: true,
      answer: CheckedPolicy,
    },
    async (context) => {
      const { db, rulebook, caller, body, query, request } = context;
      const draft = await checkDraft(rulebook, caller.tenant, body);
      const warnings = await warningsOnDraft(context, caller.tenant, draft);
      const options = { ifMatch: header(request, 'if-match'), dryRun: query.dry_run };
      return { ...(await putPolicy(db, caller, draft, options)), warnings };
    },
  ),

  route(
    {
      path: 'GET /v1/policy',
      operationId: 'getPolicy',
      summary: 'Read the policy',
      roles: OVERSEERS,
      answer: Policy,
    },
    ({ db, caller }) => currentPolicy(db, caller.tenant),
  ),

  route(
    {
      path: 'GET /v1/policy/versions',
      operationId: 'listPolicyVersions',
      summary: "List the policy's versions, newest first",
      roles: OVERSEERS,
      query: PageQuery,
      answer: pageOf(Policy),
    },
    (context) => listPolicyVersions(context, context.caller.tenant.id, context.query),
  ),
];
