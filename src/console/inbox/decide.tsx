// Every approval carries the hash of the arguments that the reviewer has seen, so the server refuses any other.

import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Approval, ApproveInput, Remembered } from '../../contract/approvals.js';
import { booth, statusOf, useMe } from '../api.js';
import { announceChange } from '../live.js';
import { useAction } from '../loading.js';
import { link } from '../router.js';
import { useShortcuts } from '../shortcuts.js';
import { Button } from '../ui/fields.js';
import { Icon } from '../ui/icon.js';
import { Failure, Notice } from '../ui/states.js';
import { Text } from '../ui/text.js';
import { allStillNeeded } from './asks.js';
import { ApproveDialog, EditDialog, RejectDialog } from './dialogs.js';
import { isHeldAgain } from './edits.js';
import { type Attempt, NextLink, Outcome } from './outcome.js';

function whyNotMine(approval: Approval, subject: string): string {
  const { votes, call } = approval;
  const needs = `It still needs ${allStillNeeded(approval)}.`;
  if (votes.some((vote) => vote.subject === subject)) return `Your approval is counted. ${needs}`;
  if (approval.asks.every(({ by, met }) => met || by === 'user'))
    return `No reviewer can approve it. ${needs}`;
  if (subject === call.subject || subject === call.user_id)
    return 'This call is your own, so another reviewer must approve it.';
  return `Your approval would not count. ${needs}`;
}

export function Decide(props: { approval: Approval; next?: string }): VNode {
  const me = useMe();
  const [seenHash, setSeenHash] = useState(props.approval.arguments_hash);
  const [dialog, setDialog] = useState<Attempt['noun']>();
  const [remark, setRemark] = useState('');
  /** What was sent and refused, which matters if the approval then turns out to be closed. */
  const [refused, setRefused] = useState<Attempt>();
  const [answer, setAnswer] = useState<{ to: Approval; approval: Approval }>();
  const [remembered, setRemembered] = useState<Remembered>();
  const action = useAction();
  // The answer to a vote is newer than what is shown, until that is read again.
  const approval = answer?.to === props.approval ? answer.approval : props.approval;
  const { id, status, can_decide, asks } = approval;
  const isPending = status === 'pending';
  const isChanged = isPending && approval.arguments_hash !== seenHash;
  const mayApprove = isPending && can_decide && !isChanged;
  const forReviewers = asks.filter(({ by }) => by !== 'user');
  const mayReject =
    isPending &&
    me.reviews &&
    (forReviewers.length === 0 ||
      forReviewers.some(
        ({ groups }) => groups.length === 0 || groups.some((one) => me.groups.includes(one)),
      ));

  // What an edit or a new look-up changed is shown at the top, which on a phone may be a long way from the buttons.
  const hasNews = isChanged || isHeldAgain(approval);
  useEffect(() => {
    if (hasNews) scrollTo(0, 0);
  }, [hasNews, approval.arguments_hash]);

  async function send(request: Promise<Approval>): Promise<void> {
    try {
      const voted = await request;
      setSeenHash(voted.arguments_hash);
      setRemembered(voted.remembered);
      setRefused(undefined);
      setDialog(undefined);
      setAnswer({ to: props.approval, approval: voted });
    } catch (error) {
      setRefused({ noun: dialog ?? 'approval', remark });
      throw error;
    } finally {
      announceChange();
    }
  }
  const approve = (input: ApproveInput = {}): Promise<void> =>
    send(booth.approvals.approve(id, { ...input, comment: remark || undefined, arguments_hash: seenHash }));
  const reject = (): Promise<void> => send(booth.approvals.reject(id, { reason: remark || undefined }));
  function onClose(): void {
    setDialog(undefined);
    setRemark('');
  }

  useShortcuts({
    a: mayApprove && (() => setDialog('approval')),
    e: mayApprove && (() => setDialog('edit')),
    r: mayReject && (() => setDialog('rejection')),
  });

  if (!isPending) {
    return (
      <div class="decide">
        {remembered && <GrantNotice remembered={remembered} />}
        <Outcome
          approval={approval}
          attempt={dialog ? { noun: dialog, remark } : refused}
          next={props.next}
        />
      </div>
    );
  }
  if (!me.reviews) {
    return (
      <div class="decide">
        <Notice tone="info">
          <Text>{`An auditor cannot decide. It still needs ${allStillNeeded(approval)}.`}</Text>
          <NextLink href={props.next} />
        </Notice>
      </div>
    );
  }
  const deciding = { approval, isChanged, remark: { value: remark, onChange: setRemark }, onClose };
  return (
    <div class="decide">
      {isChanged && (
        <Notice tone="warn">
          Another reviewer edited the arguments while you were looking. Read them again before you decide.
          <Button onClick={() => setSeenHash(approval.arguments_hash)}>I have read them</Button>
        </Notice>
      )}
      {remembered && <GrantNotice remembered={remembered} />}
      {!can_decide && (
        <Notice tone="info">
          <Text>{whyNotMine(approval, me.subject)}</Text>
          <NextLink href={props.next} />
        </Notice>
      )}
      {statusOf(action.error) !== 409 && <Failure error={action.error} />}
      <div class="row">
        <Button tone="primary" disabled={!mayApprove || action.busy} onClick={() => action.run(approve)}>
          <Icon name="check" />
          Approve
        </Button>
        <Button shortcut="a" disabled={!mayApprove} onClick={() => setDialog('approval')}>
          Options
        </Button>
        <Button shortcut="e" disabled={!mayApprove} onClick={() => setDialog('edit')}>
          Edit
        </Button>
        <Button shortcut="r" tone="danger" disabled={!mayReject} onClick={() => setDialog('rejection')}>
          Reject
        </Button>
      </div>
      {dialog === 'approval' && <ApproveDialog {...deciding} approve={approve} />}
      {dialog === 'edit' && <EditDialog {...deciding} approve={approve} />}
      {dialog === 'rejection' && <RejectDialog {...deciding} reject={reject} />}
    </div>
  );
}

function GrantNotice({ remembered: { grant_id, detail } }: { remembered: Remembered }): VNode {
  return (
    <Notice tone={detail ? 'warn' : 'info'}>
      <Text>{detail ?? 'Remembered. Such calls now run without being held.'}</Text>
      {grant_id && <a href={link('policy', 'grants', grant_id)}>See the grant</a>}
    </Notice>
  );
}
