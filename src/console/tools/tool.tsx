import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Tool } from '../../contract/tools.js';
import { booth, useMe } from '../api.js';
import { useArgumentsForm } from '../forms/arguments-form.js';
import { JsonField, useJsonDraft } from '../forms/json-field.js';
import { inputsOf } from '../forms/tool-inputs.js';
import { useAction, useLoad, usePages } from '../loading.js';
import { link, navigate } from '../router.js';
import { Confirm } from '../ui/dialog.js';
import { JsonDiff } from '../ui/diff.js';
import { Button, Form, Input } from '../ui/fields.js';
import { Badge, Facts, Page, Section, Tabs } from '../ui/layout.js';
import { Await, Failure } from '../ui/states.js';
import { Ago, Json, Text } from '../ui/text.js';
import { inWords } from '../wording.js';
import { ToolEditor } from './editor.js';

function definitionOf({ version, updated_at, ...definition }: Tool): object {
  return definition;
}

export function ToolPage({ name, tab = 'definition' }: { name: string; tab?: string }): VNode {
  const me = useMe();
  const loaded = useLoad(() => booth.tools.get(name));
  const [isEditing, setEditing] = useState(false);
  const tabs = ['definition', 'versions', ...(me.calls ? ['try'] : [])];
  const actions = me.isAdmin && loaded.value && (
    <>
      <Confirm
        verb="Delete"
        what={name}
        onConfirm={() => booth.tools.delete(name).then(() => navigate(link('tools')))}
      >
        Its held and queued calls will be denied.
      </Confirm>
      <Button onClick={() => setEditing(true)}>Edit</Button>
    </>
  );
  return (
    <Page title={name} back={['Tools', link('tools')]} actions={actions}>
      <Await loaded={loaded}>
        {(tool) => (
          <>
            <p>
              <Text>{tool.description}</Text>
            </p>
            <Facts
              of={{
                Type: tool.type,
                Risk: <Badge of={tool.risk} />,
                Category: tool.category,
                Version: tool.version,
                Changed: <Ago time={tool.updated_at} />,
                History: <a href={`${link('calls')}?tool=${name}`}>Its calls</a>,
              }}
            />
            <Tabs
              label="Views"
              tabs={tabs.map((one) => ({
                label: inWords(one),
                href: link('tools', name, one),
                isCurrent: one === tab,
              }))}
            />
            {tab === 'definition' && <Json value={definitionOf(tool)} />}
            {tab === 'versions' && <Versions key={tool.version} name={name} />}
            {tab === 'try' && <Trial key={tool.version} tool={tool} />}
            {isEditing && (
              <ToolEditor tool={tool} onSaved={loaded.reload} onClose={() => setEditing(false)} />
            )}
          </>
        )}
      </Await>
    </Page>
  );
}

function Versions({ name }: { name: string }): VNode {
  const versions = usePages((page) => booth.tools.versions(name, page));
  return (
    <>
      <Await loaded={versions}>
        {(list) =>
          list.map((tool, index) => {
            const older = list[index + 1];
            return (
              <Section
                key={tool.version}
                title={`Version ${tool.version}`}
                actions={
                  <small>
                    <Ago time={tool.updated_at} />
                  </small>
                }
              >
                {older ? (
                  <JsonDiff from={definitionOf(older)} to={definitionOf(tool)} />
                ) : (
                  <Json value={definitionOf(tool)} />
                )}
              </Section>
            );
          })
        }
      </Await>
      {versions.more && <Button onClick={versions.more}>Show more</Button>}
    </>
  );
}

function Trial({ tool }: { tool: Tool }): VNode {
  const inputs = useLoad(() => inputsOf(tool));
  const form = useArgumentsForm(inputs.value, {});
  const whole = useJsonDraft<object>({});
  const [userId, setUserId] = useState('');
  const [sessionId, setSessionId] = useState('');
  const { run, busy, error } = useAction();
  async function call(): Promise<void> {
    const { id } = await booth.calls.create({
      tool: tool.name,
      arguments: form.hasFields ? form.value : whole.value,
      user_id: userId || undefined,
      session_id: sessionId || undefined,
      reason: 'Tried from the console.',
    });
    navigate(link('calls', id));
  }
  return (
    <div class="card">
      <Form onSubmit={() => run(call)}>
        <p class="muted">This is a real call, made as you. Policy applies to it.</p>
        <Await loaded={inputs}>
          {() => (form.hasFields ? form.render(error) : <JsonField label="Arguments" draft={whole} />)}
        </Await>
        <details>
          <summary>User and session</summary>
          <div class="filters">
            <Input label="User" value={userId} onChange={setUserId} />
            <Input label="Session" value={sessionId} onChange={setSessionId} />
          </div>
        </details>
        <Failure error={error} />
        <div class="row">
          <Button submit tone="primary" disabled={busy || !form.isReadable || !!whole.fault}>
            Call it
          </Button>
        </div>
      </Form>
    </div>
  );
}
