import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Tool, ToolInput } from '../../contract/tools.js';
import { stringifyJson } from '../../json/index.js';
import { booth, faultsAt } from '../api.js';
import { JsonField, useJsonDraft } from '../forms/json-field.js';
import { Dialog } from '../ui/dialog.js';
import { Checkbox, Input, Select, TextArea } from '../ui/fields.js';

const input_schema = { type: 'object', properties: {} };
const STARTERS: Record<string, object> = {
  call: { url: 'https://', method: 'POST', input_schema },
  webhook: { url: 'https://', secret: '${{secrets.NAME}}', mode: 'sync', input_schema },
  client: { input_schema },
  app: { ref: 'namespace/name@latest' },
  agent: { ref: 'namespace/name@latest' },
  mcp: { server: '', tool_name: '' },
};
const BLANK = {
  name: '',
  description: '',
  type: 'call',
  risk: 'caution',
  require_approval: false,
  call: STARTERS.call,
};

interface ToolEditorProps {
  tool?: Tool;
  onSaved(tool: Tool): void;
  onClose(): void;
}

export function ToolEditor({ tool, onSaved, onClose }: ToolEditorProps): VNode {
  const start: Record<string, unknown> & Omit<typeof BLANK, 'call'> = tool ?? BLANK;
  const {
    name,
    description,
    type,
    risk,
    require_approval,
    version,
    updated_at,
    [type]: typed,
    ...others
  } = start;
  const [basics, setBasics] = useState({ name, description, type, risk, require_approval });
  const config = useJsonDraft<object>(typed);
  const rest = useJsonDraft<object>(others);
  const set =
    (field: keyof typeof basics) =>
    (value: string | boolean): void =>
      setBasics({ ...basics, [field]: value });

  function changeType(next: string): void {
    set('type')(next);
    config.setText(stringifyJson(STARTERS[next], 2));
  }

  async function save(): Promise<void> {
    const definition = { ...rest.value, ...basics, [basics.type]: config.value } as ToolInput;
    onSaved(
      await (tool ? booth.tools.put(definition, { ifMatch: tool.version }) : booth.tools.create(definition)),
    );
  }

  return (
    <Dialog
      title={tool ? `Edit ${tool.name}` : 'New tool'}
      submit="Save"
      disabled={!!(config.fault ?? rest.fault)}
      onSubmit={save}
      onClose={onClose}
    >
      {(error: unknown) => (
        <>
          {!tool && (
            <Input
              label="Name"
              required
              value={basics.name}
              faults={faultsAt(error, '/name')}
              onChange={set('name')}
            />
          )}
          <TextArea
            label="Description"
            hint="The model reads this."
            rows={2}
            value={basics.description}
            faults={faultsAt(error, '/description')}
            onChange={set('description')}
          />
          <div class="filters">
            {!tool && (
              <Select
                label="Type"
                options={Object.keys(STARTERS)}
                value={basics.type}
                onChange={changeType}
              />
            )}
            <Select
              label="Risk"
              options={['safe', 'caution', 'dangerous', 'blocked']}
              value={basics.risk}
              onChange={set('risk')}
            />
          </div>
          <Checkbox
            label="Hold every call for a person"
            checked={basics.require_approval}
            onChange={set('require_approval')}
          />
          <JsonField label="Configuration" draft={config} faults={faultsAt(error, `/${basics.type}`)} />
          <JsonField
            label="Other settings"
            hint="Such as timeout, idempotent, fixed and cost_usd."
            draft={rest}
            faults={faultsAt(error, '').filter(({ pointer }) =>
              Object.hasOwn(rest.value ?? {}, pointer.split('/')[1] ?? ''),
            )}
          />
        </>
      )}
    </Dialog>
  );
}
