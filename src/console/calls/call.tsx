import type { VNode } from 'preact';
import type { Call, CallError } from '../../contract/calls.js';
import type { FieldError } from '../../contract/problem.js';
import { isFinal } from '../../contract/statuses.js';
import { booth, useMe } from '../api.js';
import { proposedBy } from '../inbox/edits.js';
import { announceChange } from '../live.js';
import { useLoad, usePages } from '../loading.js';
import { LookedUp } from '../policy/looked-up.js';
import { cameFrom, link, withQuery } from '../router.js';
import { Confirm } from '../ui/dialog.js';
import { Changes } from '../ui/diff.js';
import { Button } from '../ui/fields.js';
import { Badge, Facts, Page, Section, toneOf } from '../ui/layout.js';
import { Await, Failure, Notice } from '../ui/states.js';
import { Code, Json, Moment, Text } from '../ui/text.js';
import { inBrief, Value } from '../ui/values.js';
import {
  counted,
  dollars,
  faultInWords,
  placeInWords,
  roughly,
  warningInWords,
  withoutRoutes,
} from '../wording.js';
import { DecidedBy } from './call-table.js';
import { Timeline } from './timeline.js';

function timeTaken({ started_at, finished_at }: Call): string | undefined {
  return started_at && finished_at ? roughly(Date.parse(finished_at) - Date.parse(started_at)) : undefined;
}

/** An error that lists faults in the arguments does so for the model, with pointers. */
function errorInWords({ message, hint, context }: CallError): string {
  const faults = Array.isArray(context?.errors) ? (context.errors as FieldError[]) : [];
  if (
    faults.length > 0 &&
    faults.every((fault) => typeof fault?.pointer === 'string' && typeof fault.detail === 'string')
  ) {
    return ['The arguments do not fit the tool.', ...faults.map(faultInWords)].join('\n');
  }
  return withoutRoutes(`${message} ${hint ?? ''}`);
}

function queueOf({ status, answerer }: Call): string | undefined {
  if (status === 'pending_approval') return 'approvals';
  if (status === 'outcome_unknown') return 'unsettled';
  return status === 'awaiting_result' && answerer === 'person' ? 'questions' : undefined;
}

export function CallPage({ id }: { id: string }): VNode {
  const me = useMe();
  const loaded = useLoad(() => booth.calls.get(id), id, true);
  const queue = me.oversees && loaded.value && queueOf(loaded.value);
  const actions = (
    <>
      {me.calls && loaded.value && !isFinal(loaded.value.status) && (
        <Confirm
          verb="Cancel"
          what="this call"
          label="Cancel the call"
          onConfirm={() => booth.calls.cancel(id).then(announceChange)}
        >
          Its children are cancelled too. A request that was already sent may still take effect.
        </Confirm>
      )}
      {queue && (
        <a class="button primary" href={link(queue, id)}>
          Open in the inbox
        </a>
      )}
    </>
  );
  const from = cameFrom();
  const back: [string, string] = from ? ['Back', from] : ['Calls', link('calls')];
  return (
    <Page title={loaded.value?.tool || 'Call'} back={back} actions={actions}>
      <Await loaded={loaded}>{(call) => <CallDetail call={call} />}</Await>
    </Page>
  );
}

function CallDetail({ call }: { call: Call }): VNode {
  const { oversees } = useMe();
  const { id, error, result, session_id, parent_id, decision } = call;
  const notes = [
    ...call.warnings.map(warningInWords),
    ...call.repairs.map(
      ({ pointer, detail }) => `Repaired ${placeInWords(pointer) || 'the arguments'}: ${detail}`,
    ),
  ];
  return (
    <div class="stack roomy">
      <Facts
        of={{
          Status: <Badge of={call.status} />,
          'Asked by': call.fact_of ? 'The policy' : call.subject,
          Customer: call.user_id && (
            <a href={withQuery(link('calls'), { user_id: call.user_id })}>
              <Text>{call.user_id}</Text>
            </a>
          ),
          Made: <Moment time={call.created_at} />,
          Took: call.cached ? 'From the cache' : timeTaken(call),
          Attempts: call.attempts,
          'HTTP status': call.response?.status,
          Cost: call.cost_usd ? dollars(call.cost_usd) : undefined,
          Version: call.tool_version,
          'Policy version': call.policy_version || undefined,
          Session: session_id && <a href={link('sessions', session_id)}>Open the session</a>,
          Parent: parent_id && <a href={link('calls', parent_id)}>Open the parent</a>,
          'Look-up for': call.fact_of && <a href={link('calls', call.fact_of)}>Open that call</a>,
          Decision: (decision?.source === 'grant' || (oversees && decision?.effect === 'ask')) && (
            <DecidedBy call={call} />
          ),
          Policy: decision?.source === 'grant' ? undefined : decision?.reason,
          'Watching rules': call.watched.map(({ rule, effect }) => `${rule} would ${effect}`).join(', '),
          Redacted: Object.entries(call.redactions)
            .map(([kind, count]) => counted(count, kind))
            .join(', '),
          Paused: call.paused?.reason,
          Reason: call.reason,
          Id: id,
        }}
      />
      {call.erased_at && <Notice tone="plain">Its arguments and result have been erased.</Notice>}
      {error && (
        <Notice tone={toneOf(call.status)}>
          <Text>{errorInWords(error)}</Text>
        </Notice>
      )}
      {notes.length > 0 && (
        <Notice tone="warn">
          <Text>{notes.join('\n')}</Text>
        </Notice>
      )}
      <div class="columns">
        <div class="stack roomy">
          <Section title={call.edited ? 'Arguments, as a reviewer edited them' : 'Arguments'}>
            <div class="card">
              <Value of={call.arguments} />
            </div>
            <details>
              <summary>As JSON, with the context and the salt</summary>
              <Json value={{ arguments: call.arguments, context: call.context, salt: call.salt }} />
            </details>
          </Section>
          {call.edited && (
            <Section title="Changes from what the agent sent">
              <Changes from={proposedBy(call)} to={call.arguments} />
            </Section>
          )}
          <LookedUp call={call} />
          {call.status === 'completed' && (
            <Section title="Result">
              {typeof result === 'string' ? <Code>{result}</Code> : <Json value={result} />}
            </Section>
          )}
          {call.response && Object.keys(call.response.headers).length > 0 && (
            <Section title="The reply's headers">
              <Json value={call.response.headers} />
            </Section>
          )}
          {!isFinal(call.status) && call.progress !== null && (
            <Section title="Progress">
              <Json value={call.progress} />
            </Section>
          )}
        </div>
        <div class="stack roomy">
          <Timeline call={call} />
          <Children parent={call} isRoot />
        </div>
      </div>
    </div>
  );
}

/** Only an agent makes calls, and one that completed has `usage`. So most leaves cost no request. */
function mayHaveChildren({ status, usage }: Call): boolean {
  return status !== 'completed' || usage !== null;
}

function Children({ parent: { id, status }, isRoot }: { parent: Call; isRoot?: boolean }): VNode {
  const {
    value = [],
    error,
    more,
  } = usePages(
    (page) => booth.calls.list({ parent_id: id, ...page }),
    `children/${id}`,
    isRoot || !isFinal(status),
  );
  if (value.length === 0) return <Failure error={error} />;
  const tree = (
    <ul class="tree">
      {more && (
        <li>
          <Button onClick={more}>Show earlier ones</Button>
        </li>
      )}
      {value.toReversed().map((child) => (
        <li key={child.id}>
          <a href={link('calls', child.id)}>
            <Text>{child.tool || '(no name)'}</Text>
          </a>{' '}
          <Badge of={child.status} />
          <small class="clipped">
            <Text>{inBrief(child.arguments)}</Text>
          </small>
          {mayHaveChildren(child) && <Children parent={child} />}
        </li>
      ))}
    </ul>
  );
  return isRoot ? <Section title="Calls that it made">{tree}</Section> : tree;
}
