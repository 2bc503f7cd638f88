import type { VNode } from 'preact';
import type { Call } from '../../contract/calls.js';
import { statusOf, useMe } from '../api.js';
import { useAction } from '../loading.js';
import { link } from '../router.js';
import { Badge, Section } from '../ui/layout.js';
import { Notice } from '../ui/states.js';
import { Ago, Text } from '../ui/text.js';
import { Value } from '../ui/values.js';
import { Byline } from './approval.js';
import { NextLink } from './outcome.js';
import { formOf, QuestionForm } from './question.js';
import { Settle } from './settle.js';

/** A call that needs a person's answer, or a person's word on what became of it. */
export function WaitingCall({ call, next }: { call: Call; next?: string }): VNode {
  const form = call.status === 'awaiting_result' ? formOf(call) : undefined;
  // Kept here, so that a refusal outlives the form once the call has ended.
  const sending = useAction();
  const { reviews } = useMe();
  return (
    <article class="item">
      <div class="stack">
        <div>
          <div class="row">
            <h2 class="title">
              <Text>{form ? (form.title ?? 'A question') : call.tool}</Text>
            </h2>
            {!form && <Badge of={call.status} />}
          </div>
          <Byline call={call}>
            <Ago time={call.created_at} />
          </Byline>
        </div>
        <fieldset class="stack bare" disabled={!reviews}>
          {form && <QuestionForm id={call.id} form={form} sending={sending} />}
          {call.status === 'outcome_unknown' ? (
            <Settle call={call} sending={sending} />
          ) : (
            !form && <Ending call={call} wasLate={statusOf(sending.error) === 409} next={next} />
          )}
        </fieldset>
        <a href={link('calls', call.id)}>Timeline</a>
      </div>
    </article>
  );
}

function Ending({ call, wasLate, next }: { call: Call; wasLate: boolean; next?: string }): VNode {
  const isCompleted = call.status === 'completed';
  return (
    <>
      <Notice tone={wasLate ? 'warn' : isCompleted ? 'good' : 'plain'}>
        {wasLate
          ? 'Your answer was not used: the call had already been answered, or had ended.'
          : 'This call needs nothing more from you.'}
        <NextLink href={next} />
      </Notice>
      {(isCompleted || call.error) && (
        <Section title="What the agent was told">
          <div class="card">
            <Value of={call.error?.message ?? call.result} />
          </div>
        </Section>
      )}
    </>
  );
}
