import type { VNode } from 'preact';
import type { Approval, Vote } from '../../contract/approvals.js';
import type { Call } from '../../contract/calls.js';
import { parseJson } from '../../json/index.js';
import { useMe } from '../api.js';
import { Changes } from '../ui/diff.js';
import { Notice } from '../ui/states.js';
import { Moment, Text } from '../ui/text.js';
import { Value } from '../ui/values.js';

/** Some providers send arguments as JSON text. */
export function proposedBy({ proposed_arguments: sent }: Call): unknown {
  try {
    return typeof sent === 'string' ? parseJson(sent) : sent;
  } catch {
    return sent;
  }
}

export function Edits({ approval: { call, votes, revisions } }: { approval: Approval }): VNode {
  const me = useMe();
  const editor = revisions.at(-1)?.by;
  const isMine = ({ subject }: Vote): boolean => subject === me.subject;
  const isVoided = revisions.some((revision) => revision.votes.some(isMine)) && !votes.some(isMine);
  return (
    <Notice tone="warn">
      <strong>
        <Text>{`Edited by ${editor === me.subject ? 'you' : editor}.${isVoided ? ' Your vote was voided.' : ''}`}</Text>
      </strong>
      <Changes from={proposedBy(call)} to={call.arguments} />
    </Notice>
  );
}

/** An edit begins a new version, so votes that were voided on the latest fell when the call was judged again. */
export function isHeldAgain({ status, revisions }: Approval): boolean {
  return status === 'pending' && revisions.at(-1)?.votes.some(({ voided }) => voided) === true;
}

/** A call that was allowed, and whose facts changed while it was queued, is held without ever having been approved. */
export function HeldAgain({ approval }: { approval: Approval }): VNode | null {
  const { status, earlier_facts, facts = {} } = approval;
  const wasApproved = isHeldAgain(approval);
  if (!wasApproved && !(earlier_facts && status === 'pending')) return null;
  return (
    <Notice tone="warn">
      <span>
        <strong>It was {wasApproved ? 'approved, and is held again' : 'allowed, and is now held'}.</strong>{' '}
        {wasApproved && 'The earlier votes no longer count. '}
        {earlier_facts ? 'These facts changed:' : 'There is a new reason to hold it.'}
      </span>
      {earlier_facts && <Changes from={earlier_facts} to={facts} />}
    </Notice>
  );
}

/** Each version of the arguments with the votes that no longer count, if there is more than the approval shows already. */
export function Revisions({ approval: { revisions } }: { approval: Approval }): VNode | null {
  if (revisions.length < 2 && !revisions[0]?.votes.some(({ voided }) => voided)) return null;
  return (
    <details>
      <summary>Versions and voided votes</summary>
      <ol class="lines">
        {revisions.map(({ arguments: args, by, at, votes }, index) => (
          <li key={at + by}>
            <div>
              <Text>{`${index === 0 ? 'Asked' : 'Edited'} by ${by}`}</Text> <Moment time={at} />
              {index === 0 ? (
                <Value of={args} />
              ) : (
                <Changes from={revisions[index - 1]?.arguments} to={args} />
              )}
              {votes
                .filter(({ voided }) => voided)
                .map((vote) => (
                  <small key={vote.subject + vote.at}>
                    <Text>{`Voided: the approval of ${vote.subject}${vote.comment ? `: ${vote.comment}` : ''}`}</Text>
                  </small>
                ))}
            </div>
          </li>
        ))}
      </ol>
    </details>
  );
}
