import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Approval, DecideOutcome } from '../../contract/approvals.js';
import { isFinal } from '../../contract/statuses.js';
import { booth, refusalInWords } from '../api.js';
import { announceChange } from '../live.js';
import { useLoad } from '../loading.js';
import { link } from '../router.js';
import { Dialog } from '../ui/dialog.js';
import { Button, Input } from '../ui/fields.js';
import { Await, type Tone } from '../ui/states.js';
import { Text } from '../ui/text.js';
import { inBrief } from '../ui/values.js';
import { counted, inWords } from '../wording.js';
import { allStillNeeded } from './asks.js';
import { isHeldAgain } from './edits.js';
import { fateOf } from './fate.js';
import { Summary } from './summary.js';
import { Flags, WhatHappens } from './what-happens.js';

const MOST_AT_ONCE = 500;
const READS_AT_ONCE = 4;

interface DecideSeveralProps {
  ticked: Approval[];
  all: Approval[];
  onTick(ticked: Approval[]): void;
}

type Decided = DecideOutcome & { asSeen: Approval };

function titleOf({ call }: Approval): string {
  return call.user_id ? `${call.tool} for ${call.user_id}` : call.tool;
}

export function DecideSeveral({ ticked, all, onTick }: DecideSeveralProps): VNode | null {
  const [decision, setDecision] = useState<'approve' | 'reject'>();
  const [reason, setReason] = useState('');
  const [decided, setDecided] = useState<Decided[]>();

  function close(): void {
    setDecision(undefined);
    setReason('');
  }
  async function decide(verdict: 'approve' | 'reject'): Promise<void> {
    const { data } = await booth.approvals.decide({
      ids: ticked.map(({ id }) => id),
      decision: verdict,
      reason: reason || undefined,
      arguments_hashes: Object.fromEntries(ticked.map(({ id, arguments_hash }) => [id, arguments_hash])),
    });
    setDecided(data.map((outcome, index) => ({ ...outcome, asSeen: ticked[index] as Approval })));
    close();
    onTick([]);
    announceChange();
  }

  if (decided) return <Outcomes decided={decided} onClose={() => setDecided(undefined)} />;
  if (ticked.length === 0) return null;
  return (
    <div class="decide">
      <div class="row">
        <Button tone="primary" onClick={() => setDecision('approve')}>
          Approve {ticked.length}
        </Button>
        <Button tone="danger" onClick={() => setDecision('reject')}>
          Reject {ticked.length}
        </Button>
        <Button tone="quiet" onClick={() => onTick(all.slice(0, MOST_AT_ONCE))}>
          All
        </Button>
        <Button tone="quiet" onClick={() => onTick([])}>
          None
        </Button>
      </div>
      {decision && (
        <Dialog
          title={`${inWords(decision)} ${counted(ticked.length, 'call')}`}
          submit={inWords(decision)}
          tone={decision === 'reject' ? 'danger' : 'primary'}
          onSubmit={() => decide(decision)}
          onClose={close}
        >
          <Input label="Reason" value={reason} onChange={setReason} />
          {ticked.map((approval) => (
            <div key={approval.id} class="section">
              <div class="spread wraps">
                <span>
                  <strong>
                    <Text>{titleOf(approval)}</Text>
                  </strong>
                  <small>
                    <Text>{`Asked by ${approval.call.subject}`}</Text>
                  </small>
                </span>
                <Flags approval={approval} />
              </div>
              {approval.summary !== null && <Summary approval={approval} />}
              <WhatHappens approval={approval} />
            </div>
          ))}
        </Dialog>
      )}
    </div>
  );
}

function outcomeOf({ error }: Decided, now: Approval): { tone: Tone; words: string } {
  const fate = fateOf(now.call);
  if (error)
    return {
      tone: 'warn',
      words: `Your decision did not count. ${refusalInWords(error.code, error.detail)} ${fate.words}`,
    };
  if (isHeldAgain(now) && now.votes.length === 0)
    return { tone: 'warn', words: `It was approved, and is held again. It needs ${allStillNeeded(now)}.` };
  if (now.status === 'pending')
    return { tone: 'warn', words: `Your approval is counted. It still needs ${allStillNeeded(now)}.` };
  return { tone: fate.tone, words: `${inWords(now.status)}. ${fate.words}` };
}

/** Follows each call to its end, since a budget may still deny it and its target may still fail. */
function Outcomes({ decided, onClose }: { decided: Decided[]; onClose(): void }): VNode {
  const [latest] = useState(new Map<string, Approval>());
  async function readOpenOnes(): Promise<Map<string, Approval>> {
    const open = decided.filter(
      ({ id, error }) => error?.status !== 404 && !isFinal(latest.get(id)?.call.status ?? ''),
    );
    for (let start = 0; start < open.length; start += READS_AT_ONCE) {
      const read = await Promise.all(
        open.slice(start, start + READS_AT_ONCE).map(({ id }) => booth.approvals.get(id)),
      );
      for (const approval of read) latest.set(approval.id, approval);
    }
    return new Map(latest);
  }
  const loaded = useLoad(readOpenOnes, '', true);
  return (
    <Dialog title={`What came of ${counted(decided.length, 'call')}`} dismiss="Close" onClose={onClose}>
      <Await loaded={loaded}>
        {(now) => (
          <ul class="section">
            {decided.map((one) => {
              const { tone, words } = outcomeOf(one, now.get(one.id) ?? one.asSeen);
              return (
                <li key={one.id} class={`notice ${tone}`}>
                  <div>
                    <a href={link('calls', one.id)}>
                      <Text>{titleOf(one.asSeen)}</Text>
                    </a>
                    <p class="clipped">
                      {one.asSeen.summary === null ? (
                        <Text>{inBrief(one.asSeen.call.arguments)}</Text>
                      ) : (
                        <Summary approval={one.asSeen} />
                      )}
                    </p>
                    <strong>
                      <Text>{words}</Text>
                    </strong>
                  </div>
                </li>
              );
            })}
          </ul>
        )}
      </Await>
    </Dialog>
  );
}
