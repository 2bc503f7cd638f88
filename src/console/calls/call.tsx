import type { VNode } from 'preact';
import type { Call } from '../../contract/calls.js';
import { isFinal } from '../../contract/statuses.js';
import { booth, useMe } from '../api.js';
import { announceChange } from '../live.js';
import { useLoad, usePages } from '../loading.js';
import { link } from '../router.js';
import { Confirm } from '../ui/dialog.js';
import { Button } from '../ui/fields.js';
import { Badge, Facts, Page, Section } from '../ui/layout.js';
import { Await, Failure, Notice } from '../ui/states.js';
import { Ago, Code, Json, Text } from '../ui/text.js';
import { dollars, inWords } from '../wording.js';
import { timeTaken } from './call-table.js';

function queueOf({ status, answerer }: Call): string | undefined {
  if (status === 'pending_approval') return 'approvals';
  if (status === 'outcome_unknown') return 'unsettled';
  return status === 'awaiting_result' && answerer === 'person' ? 'questions' : undefined;
}

export function CallPage({ id }: { id: string }): VNode {
  const me = useMe();
  const loaded = useLoad(() => booth.calls.get(id), id, true);
  const queue = me.reviews && loaded.value && queueOf(loaded.value);
  const actions = (
    <>
      {me.calls && loaded.value && !isFinal(loaded.value.status) && (
        <Confirm verb="Cancel" what="this call" onConfirm={() => booth.calls.cancel(id).then(announceChange)}>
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
  return (
    <Page title={loaded.value?.tool || 'Call'} back={['Calls', link('calls')]} actions={actions}>
      <Await loaded={loaded}>{(call) => <CallDetail call={call} />}</Await>
    </Page>
  );
}

function CallDetail({ call }: { call: Call }): VNode {
  const { id, error, result, session_id, parent_id, decision } = call;
  const notes = [
    ...call.warnings,
    ...call.repairs.map(({ pointer, detail }) => `Repaired ${pointer}: ${detail}`),
  ];
  return (
    <div class="stack roomy">
      <Facts
        of={{
          Status: <Badge of={call.status} />,
          'Asked by': call.subject,
          For: call.user_id,
          Made: <Ago time={call.created_at} />,
          Took: call.cached ? 'From the cache' : timeTaken(call),
          Attempts: call.attempts,
          Cost: call.cost_usd ? dollars(call.cost_usd) : undefined,
          Version: call.tool_version,
          Session: session_id && <a href={link('sessions', session_id)}>Open the session</a>,
          Parent: parent_id && <a href={link('calls', parent_id)}>Open the parent</a>,
          Policy: decision?.reason,
          Reason: call.reason,
          Id: id,
        }}
      />
      {call.erased_at && <Notice tone="plain">Its arguments and result have been erased.</Notice>}
      {error && (
        <Notice tone="bad">
          <Text>{`${error.message} ${error.hint ?? ''}`}</Text>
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
            <Json value={call.arguments} />
          </Section>
          {call.edited && (
            <Section title="What the agent sent">
              <Json value={call.proposed_arguments} />
            </Section>
          )}
          {call.status === 'completed' && (
            <Section title="Result">
              {typeof result === 'string' ? <Code>{result}</Code> : <Json value={result} />}
            </Section>
          )}
          {!isFinal(call.status) && call.progress !== null && (
            <Section title="Progress">
              <Json value={call.progress} />
            </Section>
          )}
        </div>
        <div class="stack roomy">
          <Timeline id={id} />
          <Children parent={call} isRoot />
        </div>
      </div>
    </div>
  );
}

function Timeline({ id }: { id: string }): VNode {
  const events = usePages((page) => booth.calls.events(id, page), id, true);
  return (
    <Section title="Timeline">
      <Await loaded={events}>
        {(list) => (
          <ol class="lines">
            {list.map(({ id: eventId, type, actor, timestamp }) => (
              <li key={eventId}>
                <span>
                  {inWords(type.replace(/^call\./, ''))}{' '}
                  <span class="muted">
                    · <Text>{actor}</Text>
                  </span>
                </span>
                <time class="muted" dateTime={timestamp}>
                  {new Date(timestamp).toLocaleTimeString()}
                </time>
              </li>
            ))}
          </ol>
        )}
      </Await>
      {events.more && <Button onClick={events.more}>Show more</Button>}
    </Section>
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
  } = usePages((page) => booth.calls.list({ parent_id: id, ...page }), id, isRoot || !isFinal(status));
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
          {mayHaveChildren(child) && <Children parent={child} />}
        </li>
      ))}
    </ul>
  );
  return isRoot ? <Section title="Calls that it made">{tree}</Section> : tree;
}
