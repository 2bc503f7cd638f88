import type { VNode } from 'preact';
import type { Approval } from '../../contract/approvals.js';
import type { Call } from '../../contract/calls.js';
import { isJsonObject } from '../../json/index.js';
import { booth } from '../api.js';
import { useLoad } from '../loading.js';
import { link } from '../router.js';
import { JsonDiff, Patch } from '../ui/diff.js';
import { Badge, Facts, Section } from '../ui/layout.js';
import { Await } from '../ui/states.js';
import { Ago, Code, Json, Text, TimeLeft } from '../ui/text.js';
import { counted, dollars, inWords } from '../wording.js';
import { Decide } from './decide.js';
import { argumentsInBrief } from './queue-row.js';

export function ApprovalView({ approval, next }: { approval: Approval; next?: string }): VNode {
  const { call, preview, status } = approval;
  const tool = useLoad(async () => {
    for await (const version of booth.tools.versions(call.tool, { limit: 5 })) {
      if (version.version === call.tool_version) return version;
    }
    return undefined;
  }).value;
  const cost = call.cost_usd || tool?.cost_usd;

  return (
    <article class="item">
      <div class="stack roomy">
        <div>
          <div class="row">
            <h2 class="title">
              <Text>{tool?.display_name || call.tool}</Text>
            </h2>
            <Badge of={approval.risk} />
            {call.edited && <Badge of="edited" />}
          </div>
          <p class="muted">
            <Text>{tool?.description.slice(0, 240) ?? ''}</Text>
          </p>
        </div>
        <Facts
          of={{
            'Asked by': call.subject,
            For: call.user_id,
            Asked: <Ago time={call.created_at} />,
            Expires: status === 'pending' && <TimeLeft until={approval.expires_at} />,
            Cost: cost ? dollars(cost) : undefined,
            Tool: (
              <a href={link('tools', call.tool)}>
                {call.tool} v{call.tool_version}
              </a>
            ),
          }}
        />
        <Section title={status === 'pending' ? 'What will happen' : 'What was asked'}>
          {preview.kind === 'diff' ? <Patch text={preview.text} /> : <Code>{preview.text}</Code>}
          {preview.kind !== 'arguments' && (
            <details>
              <summary>Arguments</summary>
              <Json value={call.arguments} />
            </details>
          )}
          {Object.keys(call.context).length > 0 && (
            <details>
              <summary>Context</summary>
              <Json value={call.context} />
            </details>
          )}
        </Section>
        {call.edited && isJsonObject(call.proposed_arguments) && (
          <Section title="Changes from what the agent sent">
            <JsonDiff from={call.proposed_arguments} to={call.arguments} />
          </Section>
        )}
        {call.reason && (
          <Section title="The agent's reason">
            <blockquote>
              <Text>{call.reason}</Text>
            </blockquote>
          </Section>
        )}
        <div class="columns">
          <Asks approval={approval} />
          <Votes approval={approval} />
        </div>
        {call.session_id && <EarlierCalls call={call} sessionId={call.session_id} />}
      </div>
      <Decide approval={approval} tool={tool} next={next} />
    </article>
  );
}

function Asks({ approval }: { approval: Approval }): VNode {
  return (
    <Section title="Why it is held">
      <ul class="lines">
        {approval.asks.map(({ source, rule, reason, quorum, groups, met }) => (
          <li key={source + rule}>
            <div>
              <Text>{reason}</Text>
              <small>
                <Text>{rule ? `Rule ${rule}` : inWords(source)}</Text> · needs {counted(quorum, 'approval')}
                {groups.length > 0 && <Text>{` from ${groups.join(' or ')}`}</Text>}
              </small>
            </div>
            {met && <Badge of="met" />}
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Votes({ approval: { votes, required } }: { approval: Approval }): VNode {
  const approvals = votes.filter(({ decision }) => decision === 'approve').length;
  return (
    <Section title={`Votes: ${approvals} of ${required.quorum}`}>
      <ul class="lines">
        {votes.length === 0 && <li class="muted">Nobody has voted.</li>}
        {votes.map(({ subject, decision, comment, at }) => (
          <li key={subject}>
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
  const earlier = useLoad(() =>
    booth.calls.list({ session_id: sessionId, before: call.created_at, limit: 5 }),
  );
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
                    <Text>{other.tool}</Text>
                  </a>{' '}
                  <span class="muted">
                    <Text>{argumentsInBrief(other).slice(0, 200)}</Text>
                  </span>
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
