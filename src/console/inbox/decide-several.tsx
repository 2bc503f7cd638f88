import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Approval } from '../../contract/approvals.js';
import { booth } from '../api.js';
import { announceChange } from '../live.js';
import { Dialog } from '../ui/dialog.js';
import { Button, Input } from '../ui/fields.js';
import { Badge } from '../ui/layout.js';
import { Notice } from '../ui/states.js';
import { Code, Text } from '../ui/text.js';
import { counted, inWords } from '../wording.js';

const MOST_AT_ONCE = 500;

interface DecideSeveralProps {
  ticked: Approval[];
  all: Approval[];
  onTick(ticked: Approval[]): void;
}

export function DecideSeveral({ ticked, all, onTick }: DecideSeveralProps): VNode | null {
  const [decision, setDecision] = useState<'approve' | 'reject'>();
  const [reason, setReason] = useState('');
  const [refusals, setRefusals] = useState<string[]>([]);

  async function decide(verdict: 'approve' | 'reject'): Promise<void> {
    const { data } = await booth.approvals.decide({
      ids: ticked.map(({ id }) => id),
      decision: verdict,
      reason: reason || undefined,
      arguments_hashes: Object.fromEntries(ticked.map(({ id, arguments_hash }) => [id, arguments_hash])),
    });
    setRefusals(
      data.flatMap(({ error }, index) => (error ? [`${ticked[index]?.call.tool}: ${error.detail}`] : [])),
    );
    setDecision(undefined);
    setReason('');
    onTick([]);
    announceChange();
  }

  if (ticked.length === 0 && refusals.length === 0) return null;
  return (
    <div class="decide">
      {refusals.length > 0 && (
        <Notice tone="warn">
          <Text>
            {[`${counted(refusals.length, 'call')} could not be decided.`, ...refusals.slice(0, 5)].join(
              '\n',
            )}
          </Text>
          <Button onClick={() => setRefusals([])}>Dismiss</Button>
        </Notice>
      )}
      {ticked.length > 0 && (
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
      )}
      {decision && (
        <Dialog
          title={`${inWords(decision)} ${counted(ticked.length, 'call')}`}
          submit={inWords(decision)}
          tone={decision === 'reject' ? 'danger' : 'primary'}
          onSubmit={() => decide(decision)}
          onClose={() => setDecision(undefined)}
        >
          <Input label="Reason" value={reason} onChange={setReason} />
          {ticked.map(({ id, call, preview, risk }) => (
            <div key={id} class="section">
              <div class="spread">
                <span>
                  <strong>{call.tool}</strong>
                  <small>
                    <Text>{`Asked by ${call.subject}${call.user_id ? ` for ${call.user_id}` : ''}`}</Text>
                  </small>
                </span>
                <span class="row">
                  {call.edited && <Badge of="edited" />}
                  <Badge of={risk} />
                </span>
              </div>
              <Code>{preview.text}</Code>
            </div>
          ))}
        </Dialog>
      )}
    </div>
  );
}
