import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Call } from '../../contract/calls.js';
import type { Tool } from '../../contract/tools.js';
import { getOwn } from '../../json/index.js';
import { booth } from '../api.js';
import { useDraftGuard } from '../drafts.js';
import { toolOf } from '../forms/tool-inputs.js';
import { announceChange } from '../live.js';
import { type Action, useLoad } from '../loading.js';
import { Button, Input } from '../ui/fields.js';
import { Facts, Section } from '../ui/layout.js';
import { Await, Failure, Notice } from '../ui/states.js';
import { Moment, plainly, Text } from '../ui/text.js';
import { Value } from '../ui/values.js';

/** A tool's URL with the call's values in it. What is secret stays a name. */
function urlOf(template: string, call: Call): string {
  return template.replace(
    /(?<!\$)\{\{\s*(args|context)\.(.+?)\s*\}\}/g,
    (whole, source: string, path: string) => {
      const from: unknown = source === 'args' ? call.arguments : call.context;
      const value = path.split('.').reduce((node, step) => getOwn(Object(node), step), from);
      return value === undefined ? whole : encodeURIComponent(plainly(value));
    },
  );
}

/** Where the call went, and by what the other side would know it. */
function tracesOf(call: Call, tool: Tool | undefined): Record<string, string | undefined> {
  switch (tool?.type) {
    case 'call':
      return { 'Sent to': urlOf(tool.call.url, call), 'Idempotency key': call.id };
    case 'webhook':
      return { 'Sent to': urlOf(tool.webhook.url, call), 'Webhook id': call.id };
    case 'mcp':
      return { 'Sent to': `${tool.mcp.tool_name}, on the MCP server ${tool.mcp.server}` };
    default:
      return {
        'Handed to': tool?.type === 'client' ? (tool.runner ?? call.subject) : undefined,
        'Call id': call.id,
      };
  }
}

export function Settle({ call, sending: { run, busy, error } }: { call: Call; sending: Action }): VNode {
  const [note, setNote] = useState('');
  const traces = useLoad(async () => tracesOf(call, await toolOf(call)));
  useDraftGuard(note !== '');

  function settle(tookEffect: boolean): void {
    const verdict = `A reviewer found that the call ${tookEffect ? 'took effect' : 'did not take effect'}.`;
    const message = note.trim() ? `${verdict} Their note: ${note.trim()}` : verdict;
    run(() =>
      booth.calls
        .resolve(call.id, tookEffect ? { result: message } : { error: { message } })
        .finally(announceChange),
    );
  }

  return (
    <>
      <Notice tone="warn">
        <strong>Nobody can tell whether this call took effect.</strong>
        {call.error && (
          <details>
            <summary>What went wrong</summary>
            <Text>{call.error.message}</Text>
          </details>
        )}
      </Notice>
      <Section title="What to look for in the other system">
        <div class="card stack">
          <Await loaded={traces}>
            {(found) => (
              <Facts
                of={{
                  ...found,
                  From: <Moment time={call.started_at ?? call.created_at} />,
                  Until: call.finished_at && <Moment time={call.finished_at} />,
                }}
              />
            )}
          </Await>
          {Object.keys(call.arguments).length > 0 && <Value of={call.arguments} />}
        </div>
      </Section>
      <div class="card stack">
        <Input
          label="Note"
          hint="What you found, such as the refund's number. This is answered once, and the call is not sent again."
          value={note}
          onChange={setNote}
        />
        <Failure error={error} />
        <div class="row">
          <Button disabled={busy} onClick={() => settle(true)}>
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
