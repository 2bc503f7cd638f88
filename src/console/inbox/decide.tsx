// Every approval carries the hash of the arguments that the reviewer has seen, so the server refuses any other.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Approval, ApproveInput, Remembered } from '../../contract/approvals.js';
import type { Tool } from '../../contract/tools.js';
import { booth, statusOf, useMe } from '../api.js';
import { announceChange } from '../live.js';
import { useAction } from '../loading.js';
import { link } from '../router.js';
import { useShortcuts } from '../shortcuts.js';
import { Button } from '../ui/fields.js';
import { Icon } from '../ui/icon.js';
import { Failure, Notice } from '../ui/states.js';
import { Text } from '../ui/text.js';
import { inWords } from '../wording.js';
import { ApproveDialog, EditDialog, RejectDialog } from './dialogs.js';

export function Decide(props: { approval: Approval; tool?: Tool; next?: string }): VNode {
  const me = useMe();
  const [seenHash, setSeenHash] = useState(props.approval.arguments_hash);
  const [dialog, setDialog] = useState<'approve' | 'edit' | 'reject'>();
  const [answer, setAnswer] = useState<{ to: Approval; approval: Approval }>();
  const [remembered, setRemembered] = useState<Remembered>();
  const action = useAction();
  // The answer to a vote is newer than what is shown, until that is read again.
  const approval = answer?.to === props.approval ? answer.approval : props.approval;
  const { id, status, can_decide } = approval;
  const isPending = status === 'pending';
  const isChanged = isPending && approval.arguments_hash !== seenHash;
  const mayApprove = isPending && can_decide && !isChanged;

  async function send(request: Promise<Approval>): Promise<void> {
    try {
      const voted = await request;
      setSeenHash(voted.arguments_hash);
      setRemembered(voted.remembered);
      setAnswer({ to: props.approval, approval: voted });
    } finally {
      announceChange();
    }
  }
  const approve = (input: ApproveInput = {}): Promise<void> =>
    send(booth.approvals.approve(id, { ...input, arguments_hash: seenHash }));
  const reject = (reason?: string): Promise<void> => send(booth.approvals.reject(id, { reason }));
  const onClose = (): void => setDialog(undefined);

  useShortcuts({
    a: mayApprove && (() => setDialog('approve')),
    e: mayApprove && (() => setDialog('edit')),
    r: isPending && (() => setDialog('reject')),
  });

  if (!isPending)
    return (
      <div class="decide">
        {remembered && <GrantNotice remembered={remembered} />}
        <Outcome approval={approval} next={props.next} />
      </div>
    );
  const hasVoted = approval.votes.some(({ subject }) => subject === me.subject);
  return (
    <div class="decide">
      {isChanged && (
        <Notice tone="warn">
          Another reviewer edited the arguments while you were looking. Read them again before you decide.
          <Button
            onClick={() => {
              onClose();
              setSeenHash(approval.arguments_hash);
            }}
          >
            I have read them
          </Button>
        </Notice>
      )}
      {remembered && <GrantNotice remembered={remembered} />}
      {!can_decide && (
        <Notice tone="info">
          {hasVoted
            ? 'Your approval is counted. The call waits for other reviewers.'
            : 'You cannot approve this call: it is your own, or it needs a group that you are not in.'}
        </Notice>
      )}
      {statusOf(action.error) !== 409 && <Failure error={action.error} />}
      <div class="row">
        <Button tone="primary" disabled={!mayApprove || action.busy} onClick={() => action.run(approve)}>
          <Icon name="check" />
          Approve
        </Button>
        <Button shortcut="a" disabled={!mayApprove} onClick={() => setDialog('approve')}>
          Options
        </Button>
        <Button shortcut="e" disabled={!mayApprove} onClick={() => setDialog('edit')}>
          Edit
        </Button>
        <Button shortcut="r" tone="danger" onClick={() => setDialog('reject')}>
          Reject
        </Button>
      </div>
      {dialog === 'approve' && mayApprove && (
        <ApproveDialog approval={approval} approve={approve} onClose={onClose} />
      )}
      {dialog === 'edit' && mayApprove && (
        <EditDialog approval={approval} tool={props.tool} approve={approve} onClose={onClose} />
      )}
      {dialog === 'reject' && <RejectDialog reject={reject} onClose={onClose} />}
    </div>
  );
}

function GrantNotice({ remembered: { grant_id, detail } }: { remembered: Remembered }): VNode {
  return (
    <Notice tone={detail ? 'warn' : 'info'}>
      <Text>{detail ?? 'Remembered. Such calls now run without being held.'}</Text>
      {grant_id && <a href={link('policy', 'grants')}>See the grants</a>}
    </Notice>
  );
}

function Outcome({
  approval: { id, status, votes, call },
  next,
}: {
  approval: Approval;
  next?: string;
}): VNode {
  const me = useMe();
  const deciders = votes
    .filter(({ decision }) => status === (decision === 'approve' ? 'approved' : 'rejected'))
    .map(({ subject }) => (subject === me.subject ? 'you' : subject));
  const by = deciders.length > 0 ? ` by ${new Intl.ListFormat('en').format(deciders)}` : '';
  const late = by && !deciders.includes('you') ? ' Nothing more was sent.' : '';
  return (
    <Notice tone={status === 'approved' ? 'good' : 'plain'}>
      <span>
        <Text>{`${inWords(status)}${by}.${late}`}</Text>{' '}
        <a href={link('calls', id)}>
          {status === 'approved' ? `Call: ${inWords(call.status).toLowerCase()}` : 'See the call'}
        </a>
      </span>
      {next && (
        <a class="button" href={next}>
          Next
        </a>
      )}
    </Notice>
  );
}
