import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Call } from '../../contract/calls.js';
import { booth, statusOf } from '../api.js';
import { announceChange } from '../live.js';
import { type Action, useAction } from '../loading.js';
import { link } from '../router.js';
import { Button, Input } from '../ui/fields.js';
import { Badge, Facts, Section } from '../ui/layout.js';
import { Failure, Notice } from '../ui/states.js';
import { Ago, Code, Json, plainly, Text } from '../ui/text.js';
import { formOf, QuestionForm } from './question.js';

/** A call that needs a person's answer, or a person's word on what became of it. */
export function WaitingCall({ call }: { call: Call }): VNode {
  const form = call.status === 'awaiting_result' ? formOf(call) : undefined;
  // Kept here, so that a refusal outlives the form once the call has ended.
  const sending = useAction();
  return (
    <article class="item">
      <div class="stack roomy">
        <div class="row">
          <h2 class="title">
            <Text>{form?.title ?? call.tool}</Text>
          </h2>
          <Badge of={call.status} />
        </div>
        <Facts
          of={{
            'Asked by': call.subject,
            For: call.user_id,
            Asked: <Ago time={call.created_at} />,
            Call: <a href={link('calls', call.id)}>Timeline</a>,
          }}
        />
        {form && <QuestionForm id={call.id} form={form} sending={sending} />}
        {call.status === 'outcome_unknown' ? (
          <Settle call={call} sending={sending} />
        ) : (
          !form && <Ending call={call} wasLate={statusOf(sending.error) === 409} />
        )}
      </div>
    </article>
  );
}

function Ending({ call, wasLate }: { call: Call; wasLate: boolean }): VNode {
  const isCompleted = call.status === 'completed';
  return (
    <>
      {wasLate ? (
        <Notice tone="warn">
          Your answer was not used: the call had already been answered, or had ended.
        </Notice>
      ) : (
        <Notice tone={isCompleted ? 'good' : 'plain'}>This call needs nothing more from you.</Notice>
      )}
      {(isCompleted || call.error) && (
        <Section title="What the agent was told">
          <Code>{call.error?.message ?? plainly(call.result)}</Code>
        </Section>
      )}
    </>
  );
}

function Settle({ call, sending }: { call: Call; sending: Action }): VNode {
  const [note, setNote] = useState('');
  const { run, busy, error } = sending;
  function settle(tookEffect: boolean): void {
    const answer = tookEffect
      ? { result: note || 'A reviewer found that the call took effect.' }
      : { error: { message: note || 'A reviewer found that the call did not take effect.' } };
    run(() => booth.calls.resolve(call.id, answer).finally(announceChange));
  }
  return (
    <>
      <Notice tone="warn">
        <Text>{call.error?.message ?? 'Nobody can tell whether this call took effect.'}</Text>
      </Notice>
      <Section title="Arguments">
        <Json value={call.arguments} />
      </Section>
      <div class="card stack">
        <Input
          label="What did you find?"
          hint="Look in the target system first. This can be answered once, and the call is not sent again."
          value={note}
          onChange={setNote}
        />
        <Failure error={error} />
        <div class="row">
          <Button tone="primary" disabled={busy} onClick={() => settle(true)}>
            It took effect
          </Button>
          <Button disabled={busy} onClick={() => settle(false)}>
            It did not
          </Button>
        </div>
      </div>
    </>
  );
}
