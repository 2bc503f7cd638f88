import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Approval } from '../../contract/approvals.js';
import { useMe } from '../api.js';
import { isFocusIdle } from '../focus.js';
import { link } from '../router.js';
import { Notice } from '../ui/states.js';
import { Text } from '../ui/text.js';
import { inWords, listed } from '../wording.js';
import { fateOf } from './fate.js';

/** What the reviewer was doing, or has sent, when the approval closed. */
export interface Attempt {
  noun: 'approval' | 'edit' | 'rejection';
  remark?: string;
}

/** Takes the focus when it appears, since the button that was pressed is gone. */
export function NextLink({ href }: { href?: string }): VNode | null {
  const anchor = useRef<HTMLAnchorElement>(null);
  useEffect(() => {
    if (isFocusIdle()) anchor.current?.focus({ preventScroll: true });
  }, [href !== undefined]);
  return href ? (
    <a ref={anchor} class="button" href={href} onKeyDown={(event) => event.repeat && event.preventDefault()}>
      Next
    </a>
  ) : null;
}

export function Outcome({
  approval,
  attempt,
  next,
}: {
  approval: Approval;
  attempt?: Attempt;
  next?: string;
}): VNode {
  const me = useMe();
  const { id, status, votes, call } = approval;
  const deciding = votes.filter(
    ({ decision }) => status === (decision === 'approve' ? 'approved' : 'rejected'),
  );
  const deciders = deciding.map(({ subject }) => (subject === me.subject ? 'you' : subject));
  const hasCounted =
    deciding.some(({ subject }) => subject === me.subject) &&
    (status === 'rejected') === (attempt?.noun === 'rejection');
  const verdict =
    status === 'cancelled'
      ? ''
      : `${inWords(status)}${deciders.length > 0 ? ` by ${listed(deciders)}` : ''}. `;
  const { tone, words } = fateOf(call);
  return (
    <>
      {attempt && !hasCounted && (
        <Notice tone="warn">
          <strong>Your {attempt.noun} came too late, and changed nothing.</strong>
          {attempt.remark && (
            <blockquote>
              <Text>{attempt.remark}</Text>
            </blockquote>
          )}
        </Notice>
      )}
      <Notice tone={tone}>
        <span>
          <Text>{verdict + words}</Text> <a href={link('calls', id)}>See the call</a>
        </span>
        <NextLink href={next} />
      </Notice>
    </>
  );
}
