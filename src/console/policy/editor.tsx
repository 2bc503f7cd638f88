import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Policy, PolicyInput } from '../../contract/policy.js';
import type { Backtest } from '../../contract/policy-trials.js';
import { booth, faultsAt } from '../api.js';
import { JsonField, useJsonDraft } from '../forms/json-field.js';
import { useAction } from '../loading.js';
import { link } from '../router.js';
import { JsonDiff } from '../ui/diff.js';
import { Button } from '../ui/fields.js';
import { Badge, Section } from '../ui/layout.js';
import { Failure, Notice } from '../ui/states.js';
import { Table } from '../ui/table.js';
import { counted } from '../wording.js';

const WEEK_MS = 7 * 86_400_000;
const EXAMPLE = 'A rule: {"name": "big", "tools": ["refund"], "when": "args.cents > 10000", "effect": "ask"}';

/** Saving is offered only once this very text has been tried on past calls. */
export function PolicyEditor({ policy, onDone }: { policy: Policy; onDone(): void }): VNode {
  const { version, updated_at, ...stored } = policy;
  const draft = useJsonDraft<PolicyInput>(stored);
  const [trial, setTrial] = useState<{ text: string; backtest: Backtest }>();
  const { run, busy, error } = useAction();
  const backtest = trial?.text === draft.text ? trial.backtest : undefined;
  const faults = faultsAt(error, '/policy');

  async function tryOut(): Promise<void> {
    const since = new Date(Date.now() - WEEK_MS).toISOString();
    setTrial({
      text: draft.text,
      backtest: await booth.policy.backtest({ policy: draft.value ?? {}, since, limit: 50 }),
    });
  }
  const save = (): Promise<void> => booth.policy.put(draft.value ?? {}, { ifMatch: version }).then(onDone);

  return (
    <>
      <div class="columns">
        <JsonField label="Draft" hint={EXAMPLE} draft={draft} faults={faults} />
        <Section title="Your changes">{draft.value && <JsonDiff from={stored} to={draft.value} />}</Section>
      </div>
      {faults.length === 0 && <Failure error={error} />}
      <div class="row">
        <Button
          tone={backtest ? undefined : 'primary'}
          disabled={busy || !!draft.fault}
          onClick={() => run(tryOut)}
        >
          What would this have changed?
        </Button>
        <Button tone={backtest && 'primary'} disabled={busy || !backtest} onClick={() => run(save)}>
          Save
        </Button>
        <Button tone="quiet" onClick={onDone}>
          Discard
        </Button>
      </div>
      {backtest && <Findings backtest={backtest} />}
    </>
  );
}

function Findings({ backtest: { evaluated, changed, totals, changes } }: { backtest: Backtest }): VNode {
  const shift = ({ from, to }: { from: string; to: string }): VNode => (
    <>
      <Badge of={from} /> to <Badge of={to} />
    </>
  );
  return (
    <>
      <Notice tone={changed ? 'warn' : 'good'}>
        {changed.toLocaleString()} of {counted(evaluated, 'call')} in the last week would have been treated
        differently.
      </Notice>
      {changed > 0 && (
        <>
          <Table
            rows={totals}
            columns={{
              Change: shift,
              'Decided by': ({ rule, source }) => rule ?? source,
              Calls: ({ count }) => count,
            }}
          />
          <Section title="The newest of them">
            <Table
              rows={changes}
              columns={{
                Call: ({ call_id, tool }) => <a href={link('calls', call_id)}>{tool}</a>,
                Change: shift,
                Reason: ({ reason }) => reason,
              }}
            />
          </Section>
        </>
      )}
    </>
  );
}
