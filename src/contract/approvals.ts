import { type Static, Type } from '@sinclair/typebox';
import { Call, Preview, shownFacts } from './calls.js';
import { Remember } from './grants.js';
import { Approver, Decision, Risk } from './policy.js';
import { NewerVersion } from './rollbacks.js';
import {
  anyJson,
  anyObject,
  choice,
  closed,
  label,
  named,
  nullable,
  pageQuery,
  timestamp,
} from './shapes.js';

export const ApprovalStatus = named(
  'ApprovalStatus',
  choice(['pending', 'approved', 'rejected', 'expired', 'cancelled']),
);
export type ApprovalStatus = Static<typeof ApprovalStatus>;

const VoteDecision = named('VoteDecision', choice(['approve', 'reject']));

export const Vote = named(
  'Vote',
  Type.Object({
    subject: Type.String(),
    decision: VoteDecision,
    comment: nullable(Type.String()),
    at: timestamp(),
  }),
);
export type Vote = Static<typeof Vote>;

export const Revision = named(
  'Revision',
  Type.Object({
    arguments: anyJson(),
    by: Type.String({ description: 'The subject that made the call, or the reviewer who edited it.' }),
    at: timestamp(),
    votes: Type.Array(named('RevisionVote', Type.Object({ ...Vote.properties, voided: Type.Boolean() }))),
  }),
);
export type Revision = Static<typeof Revision>;

const requirement = { quorum: Type.Integer(), groups: Type.Array(Type.String()) };

export const Remembered = named(
  'Remembered',
  Type.Object(
    {
      grant_id: nullable(Type.String()),
      detail: nullable(Type.String(), { description: 'Why no grant was made, or why it is not enough.' }),
    },
    { description: 'What came of `remember`. Only the answer to that request has it.' },
  ),
);
export type Remembered = Static<typeof Remembered>;

export const SummaryPart = named(
  'SummaryPart',
  Type.Object({
    source: choice(['template', 'args', 'context', 'facts'], {
      description: "Only `template` is the admin's own words. Show the others apart, and never as markup.",
    }),
    text: Type.String(),
    missing: Type.Boolean({ description: 'The call has no such value, and `text` says so.' }),
  }),
);
export type SummaryPart = Static<typeof SummaryPart>;

export const Approval = named(
  'Approval',
  Type.Object({
    id: Type.String({ description: "The call's id." }),
    status: ApprovalStatus,
    summary: nullable(Type.String(), { description: "The tool's `summary`, filled in." }),
    summary_parts: Type.Array(SummaryPart, { description: 'The same text, piece by piece.' }),
    duplicate_of: nullable(Type.String(), {
      description:
        'While it is pending: the latest other call of the last day with the same tool, arguments and user, ' +
        'if that is open or may have had an effect.',
    }),
    call: Call,
    arguments_hash: Type.String({ description: 'Send it back, to approve only the arguments you saw.' }),
    preview: Preview,
    newer_version: Type.Optional(NewerVersion),
    ...shownFacts,
    earlier_facts: Type.Optional(
      anyObject({
        description:
          'If new look-ups differed and held the call again: the facts that it had before. Only for those who review.',
      }),
    ),
    marks: Type.Optional(
      Type.Record(Type.String(), nullable(Type.Array(anyJson())), {
        description:
          "The session's marks when the call was held. Null for one that had failed. Only for those who review.",
      }),
    ),
    risk: Risk,
    required: Type.Object(requirement, { description: 'The largest quorum, and every group named.' }),
    asks: Type.Array(
      named(
        'Ask',
        Type.Object({
          ...Decision.properties,
          ...requirement,
          by: Approver,
          escalated_to: Type.Array(Type.String(), {
            description: 'The groups that escalation has brought in.',
          }),
          approvals: Type.Integer({ description: 'The votes that count towards its quorum.' }),
          met: Type.Boolean(),
        }),
      ),
      {
        description: 'Each reason for the hold. All must be met.',
      },
    ),
    votes: Type.Array(Vote),
    revisions: Type.Array(Revision, {
      description: 'Each version of the arguments, oldest first, with all the votes that were cast on it.',
    }),
    can_decide: Type.Boolean({ description: 'Whether your approval would count now.' }),
    can_remember: Type.Boolean({ description: 'Whether `remember` can make a grant of it.' }),
    remembered: Type.Optional(Remembered),
    expires_at: timestamp(),
    decided_at: nullable(timestamp()),
  }),
);
export type Approval = Static<typeof Approval>;

export const ApprovalQuery = closed({
  status: Type.Optional(Type.Array(ApprovalStatus)),
  tool: Type.Optional(label()),
  user_id: Type.Optional(label()),
  session_id: Type.Optional(label()),
  can_decide: Type.Optional(Type.Boolean()),
  order: Type.Optional(
    choice(['newest', 'expiring'], { description: '`expiring` lists pending approvals, soonest first.' }),
  ),
  ...pageQuery,
});
export type ApprovalQuery = Static<typeof ApprovalQuery>;

const remark = Type.Optional(Type.String({ maxLength: 10_000 }));

export const ApproveInput = named(
  'ApproveInput',
  closed(
    {
      comment: remark,
      arguments: Type.Optional(anyJson({ description: 'Replaces the arguments, and voids earlier votes.' })),
      arguments_hash: Type.Optional(label()),
      remember: Type.Optional(Remember),
    },
    { examples: [{ comment: 'Checked against the order.' }] },
  ),
);
export type ApproveInput = Static<typeof ApproveInput>;

export const RejectInput = named(
  'RejectInput',
  closed({ reason: remark }, { examples: [{ reason: 'This order was refunded last week.' }] }),
);
export type RejectInput = Static<typeof RejectInput>;

export const DecideInput = named(
  'DecideInput',
  closed({
    ids: Type.Array(label(), { minItems: 1, maxItems: 500 }),
    decision: VoteDecision,
    reason: remark,
    arguments_hashes: Type.Optional(
      Type.Record(Type.String(), label(), { description: 'By id. Needed to approve one that was edited.' }),
    ),
  }),
);
export type DecideInput = Static<typeof DecideInput>;

export const DecideOutcome = named(
  'DecideOutcome',
  Type.Object({
    id: Type.String(),
    ok: Type.Boolean(),
    status: nullable(ApprovalStatus),
    error: nullable(Type.Object({ status: Type.Integer(), code: Type.String(), detail: Type.String() })),
  }),
);
export type DecideOutcome = Static<typeof DecideOutcome>;

export const DecideOutcomes = named('DecideOutcomes', Type.Object({ data: Type.Array(DecideOutcome) }));
export type DecideOutcomes = Static<typeof DecideOutcomes>;
