import type { VNode } from 'preact';
import type { Approval } from '../../contract/approvals.js';
import type { Call } from '../../contract/calls.js';
import type { Tool } from '../../contract/tools.js';
import { stringifyJson } from '../../json/index.js';
import { booth } from '../api.js';
import { toolOf } from '../forms/tool-inputs.js';
import { useLoad } from '../loading.js';
import { LookedUp } from '../policy/looked-up.js';
import { Marks } from '../policy/marks.js';
import { link, withQuery } from '../router.js';
import { Badge, Facts, Section } from '../ui/layout.js';
import { Await } from '../ui/states.js';
import { Ago, Code, Json, Moment, Text, TimeLeft } from '../ui/text.js';
import { inBrief, Value } from '../ui/values.js';
import { dollars, listed, shortened } from '../wording.js';
import { stillNeeded } from './asks.js';
import { Decide } from './decide.js';
import { Edits, HeldAgain, Revisions } from './edits.js';
import { NewerVersion } from './newer-version.js';
import { DuplicateWarning, Summary } from './summary.js';
import { Flags, WhatHappens } from './what-happens.js';

/** Arguments and a reason of more characters than this would push what follows them off a phone's first screen. */
const MOST_BEFORE_THE_ASKS = 400;

export function ApprovalView({ approval, next }: { approval: Approval; next?: string }): VNode {
  const { call, status } = approval;
  const tool = useLoad(() => toolOf(call));
  const isLong = stringifyJson([call.arguments, call.reason]).length > MOST_BEFORE_THE_ASKS;
  // A warning takes room too. Where a summary says what will happen, the fields make way for the reasons.
  const isWarned = !!(
    approval.duplicate_of ||
    approval.earlier_facts ||
    approval.newer_version ||
    call.edited
  );
  const fieldsLast = isWarned && approval.summary !== null;
  const fields = (
    <Section title={status === 'pending' ? 'What will happen' : 'What was asked'}>
      <WhatHappens approval={approval} />
    </Section>
  );
  return (
    <article class="item">
      <div class="stack">
        {/* Down to the reasons for the hold, this is what a phone shows first, in the order in which it is read. */}
        <div>
          <div class="row">
            <h2 class="title">
              {approval.summary === null ? (
                <Text>{tool.value?.display_name || call.tool}</Text>
              ) : (
                <Summary approval={approval} />
              )}
            </h2>
            <Flags approval={approval} />
          </div>
          <Byline call={call}>
            {status === 'pending' ? (
              <TimeLeft until={approval.expires_at} isPaused={!!call.paused} />
            ) : (
              <Ago time={call.created_at} />
            )}
          </Byline>
        </div>
        {approval.duplicate_of && <DuplicateWarning of={approval.duplicate_of} />}
        <HeldAgain approval={approval} />
        <NewerVersion approval={approval} />
        {call.edited && !call.erased_at && <Edits approval={approval} />}
        {isLong && <Asks approval={approval} />}
        {!fieldsLast && fields}
        <Section title="Why the agent wants it">
          <blockquote>
            {call.reason ? <Text>{call.reason}</Text> : <span class="muted">It gave no reason.</span>}
          </blockquote>
        </Section>
        {!isLong && <Asks approval={approval} />}
        {fieldsLast && fields}
        <LookedUp call={call} />
        <Marks title="What the agent had been shown" marks={approval.marks} />
        {approval.votes.length > 0 && <Votes approval={approval} />}
        <Revisions approval={approval} />
        {Object.keys(call.context).length > 0 && (
          <Section title="What the application says">
            <Value of={call.context} />
          </Section>
        )}
        {call.session_id && <EarlierCalls call={call} sessionId={call.session_id} />}
        <Particulars approval={approval} tool={tool.value} />
      </div>
      <Decide approval={approval} next={next} />
    </article>
  );
}

/** For whom, by whom, and when. */
export function Byline({ call: { user_id, subject }, children }: { call: Call; children: VNode }): VNode {
  return (
    <p class="muted">
      {user_id && (
        <>
          For{' '}
          <a href={withQuery(link('calls'), { user_id })}>
            <Text>{user_id}</Text>
          </a>
          {' · '}
        </>
      )}
      Asked by <Text>{subject}</Text> · {children}
    </p>
  );
}

function Asks({ approval }: { approval: Approval }): VNode {
  const isPending = approval.status === 'pending';
  return (
    <Section title={isPending ? 'Why it is held' : 'Why it was held'}>
      <ul class="lines asks">
        {approval.asks.map((ask) => (
          <li key={ask.source + ask.rule + ask.reason}>
            <div>
              <Text>{ask.reason}</Text>
              <small>
                {ask.rule && !ask.reason.includes(`"${ask.rule}"`) && (
                  <Text>{`${ask.source === 'budget' ? 'Budget' : 'Rule'} ${ask.rule}`}</Text>
                )}
                {!ask.met && isPending && (
                  <strong class="needed">
                    <Text>{`Needs ${stillNeeded(ask)}`}</Text>
                  </strong>
                )}
              </small>
              {ask.escalated_to.length > 0 && (
                <small>
                  <Text>{`Escalated to ${listed(ask.escalated_to)}`}</Text>
                </small>
              )}
            </div>
            {ask.met && <Badge of="met" tone="good" />}
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Votes({ approval: { votes } }: { approval: Approval }): VNode {
  return (
    <Section title="Votes">
      <ul class="lines">
        {votes.map(({ subject, decision, comment, at }) => (
          <li key={subject + at}>
            <div>
              <Text>{subject}</Text>{' '}
              <span class="muted">
                · <Ago time={at} />
              </span>
              {comment && (
                <small>
                  <Text>{comment}</Text>
                </small>
              )}
            </div>
            <Badge of={decision === 'approve' ? 'approved' : 'rejected'} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

function EarlierCalls({ call, sessionId }: { call: Call; sessionId: string }): VNode {
  // The gate's own look-ups are in the session too, but are not what the agent did.
  const earlier = useLoad(async () => {
    const { data } = await booth.calls.list({ session_id: sessionId, before: call.created_at, limit: 20 });
    return { data: data.filter(({ fact_of }) => !fact_of).slice(0, 5) };
  });
  return (
    <Section
      title="Earlier in this session"
      actions={<a href={link('sessions', sessionId)}>Open the session</a>}
    >
      <Await loaded={earlier}>
        {({ data }) => (
          <ul class="lines">
            {data.length === 0 && <li class="muted">This is its first call.</li>}
            {data.toReversed().map((other) => (
              <li key={other.id}>
                <span class="clipped">
                  <a href={link('calls', other.id)}>
                    <Text>{other.tool || '(no name)'}</Text>
                  </a>
                  <small class="clipped">
                    <Text>{inBrief(other.arguments)}</Text>
                  </small>
                </span>
                <Badge of={other.status} />
              </li>
            ))}
          </ul>
        )}
      </Await>
    </Section>
  );
}

function Particulars({ approval: { call, preview }, tool }: { approval: Approval; tool?: Tool }): VNode {
  const cost = call.cost_usd || tool?.cost_usd;
  return (
    <>
      <details>
        <summary>The raw request</summary>
        {preview.kind === 'http' ? <Code>{preview.text}</Code> : <Json value={call.arguments} />}
      </details>
      <Facts
        of={{
          Tool: (
            <a href={link('tools', call.tool)}>
              {call.tool}, version {call.tool_version}
            </a>
          ),
          Asked: <Moment time={call.created_at} />,
          'Cost of the call': cost ? dollars(cost) : undefined,
          History: <a href={link('calls', call.id)}>Timeline</a>,
          'What the tool does': tool && shortened(tool.description, 240),
        }}
      />
    </>
  );
}
