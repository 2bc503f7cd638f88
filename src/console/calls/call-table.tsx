import type { VNode } from 'preact';
import type { Call, CallQuery } from '../../contract/calls.js';
import { booth, useMe } from '../api.js';
import { useLoad, usePages } from '../loading.js';
import { link, withQuery } from '../router.js';
import { Badge } from '../ui/layout.js';
import { Empty } from '../ui/states.js';
import { PagedTable } from '../ui/table.js';
import { Moment, Text } from '../ui/text.js';
import { inBrief } from '../ui/values.js';
import { inWords, listed } from '../wording.js';

/** Who let a call through, or stopped it. It is empty where policy simply allowed it. */
export function DecidedBy({ call: { id, decision, status } }: { call: Call }): VNode | null {
  const { oversees } = useMe();
  const isHeld = status === 'pending_approval';
  const wasHeld = decision?.effect === 'ask' && !isHeld;
  const { value: approval } = useLoad(
    async () => (oversees && wasHeld ? booth.approvals.get(id) : undefined),
    id + status,
  );
  if (decision?.source === 'grant' && decision.rule) {
    return oversees ? <a href={link('policy', 'grants', decision.rule)}>A grant</a> : <span>A grant</span>;
  }
  if (isHeld && oversees) return <a href={link('approvals', id)}>Pending</a>;
  if (!approval)
    return decision?.effect === 'deny' ? (
      <Text>{decision.rule ? `Rule ${decision.rule}` : 'Policy'}</Text>
    ) : null;
  const wanted = { approved: 'approve', rejected: 'reject' }[approval.status as string];
  const deciders = approval.votes.filter((vote) => vote.decision === wanted).map(({ subject }) => subject);
  return (
    <a href={link('approvals', id)}>
      <Text>{inWords(approval.status) + (deciders.length > 0 ? ` by ${listed(deciders)}` : '')}</Text>
    </a>
  );
}

export function CallTable({ query, view, empty }: { query: CallQuery; view: string; empty: string }): VNode {
  const calls = usePages((page) => booth.calls.list({ ...query, ...page }), view, true);
  return (
    <PagedTable
      paged={calls}
      empty={<Empty title="No calls">{empty}</Empty>}
      columns={{
        Call: ({ id, tool, arguments: values, parent_id, usage }) => (
          <>
            <a href={link('calls', id)}>
              <Text>{tool || '(no name)'}</Text>
            </a>
            <small class="glimpse">
              <Text>{inBrief(values)}</Text>
            </small>
            {(parent_id || usage) && (
              <small class="row">
                {parent_id && <a href={link('calls', parent_id)}>The call that made it</a>}
                {usage && <a href={withQuery(link('calls'), { parent_id: id })}>Calls that it made</a>}
              </small>
            )}
          </>
        ),
        Status: ({ status }) => <Badge of={status} />,
        Customer: ({ user_id }) => user_id,
        'Asked by': ({ subject, fact_of }) =>
          fact_of ? <a href={link('calls', fact_of)}>The policy, as a look-up</a> : subject,
        Decision: (call) =>
          call.decision && (call.decision.effect !== 'allow' || call.decision.source === 'grant') ? (
            <DecidedBy call={call} />
          ) : undefined,
        Made: ({ created_at }) => <Moment time={created_at} />,
      }}
    />
  );
}
