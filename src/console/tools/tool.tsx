import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Rollback } from '../../contract/rollbacks.js';
import type { Tool } from '../../contract/tools.js';
import { isJsonObject } from '../../json/index.js';
import { booth, useMe } from '../api.js';
import { editable } from '../config/editor.js';
import { AfterRollback, Versions } from '../config/versions.js';
import { Reading } from '../forms/reading.js';
import { useAction, useLoad, usePages } from '../loading.js';
import { link, navigate, withQuery } from '../router.js';
import { Confirm, Dialog } from '../ui/dialog.js';
import { Checkbox } from '../ui/fields.js';
import { Badge, Facts, Page, Tabs } from '../ui/layout.js';
import { Await, Failure, Notice } from '../ui/states.js';
import { Ago, Text } from '../ui/text.js';
import { duration, inWords } from '../wording.js';
import { CONFIGS, TOOL_FIELDS, TYPES } from './fields.js';
import { Trial } from './trial.js';

export function ToolPage({ name, tab = 'definition' }: { name: string; tab?: string }): VNode {
  const me = useMe();
  const loaded = useLoad(() => booth.tools.get(name));
  const [rolledBack, setRolledBack] = useState<Rollback>();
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
      <a class="button" href={link('tools', name, 'edit')}>
        Edit
      </a>
    </>
  );
  return (
    <Page title={name} back={['Tools', link('tools')]} actions={actions}>
      <Await loaded={loaded}>
        {(tool) => (
          <>
            {!tool.enabled && <Notice tone="bad">Disabled. Every call to it is denied.</Notice>}
            <p>
              <Text>{tool.description}</Text>
            </p>
            <Facts
              of={{
                Type: TYPES[tool.type],
                Risk: <Badge of={tool.risk} />,
                Approval: !me.isAdmin && (tool.require_approval ? 'Always' : 'By policy'),
                Category: tool.category,
                'Time for one attempt': tool.type !== 'client' && duration(tool.timeout * 1000),
                Version: tool.version,
                Changed: <Ago time={tool.updated_at} />,
                History: <a href={withQuery(link('calls'), { tool: name })}>Its calls</a>,
              }}
            />
            {me.isAdmin && <Switches tool={tool} onChanged={loaded.reload} />}
            <Tabs
              label="Views"
              tabs={tabs.map((one) => ({
                label: inWords(one),
                href: link('tools', name, one),
                isCurrent: one === tab,
              }))}
            />
            {tab === 'definition' && <Definition tool={tool} />}
            {tab === 'versions' && rolledBack && <AfterRollback done={rolledBack} />}
            {tab === 'versions' && (
              <ToolVersions
                key={tool.version}
                name={name}
                onChanged={loaded.reload}
                onRolledBack={setRolledBack}
              />
            )}
            {tab === 'try' && <Trial tool={tool} />}
          </>
        )}
      </Await>
    </Page>
  );
}

/** What the head of the page does not say already. */
function Definition({ tool }: { tool: Tool }): VNode {
  const {
    description,
    type,
    risk,
    category,
    enabled,
    require_approval,
    timeout,
    [tool.type]: config,
    ...rest
  } = editable(tool).value;
  return (
    <>
      {isJsonObject(config) && Object.keys(config).length > 0 && (
        <div class="card">
          <Reading fields={CONFIGS[tool.type]} value={config} />
        </div>
      )}
      <div class="card">
        <Reading fields={TOOL_FIELDS} value={rest} />
      </div>
    </>
  );
}

/** Switching either off cannot be undone for the calls that it touches meanwhile, so that asks first. */
const SWITCHES = {
  enabled: {
    label: 'Enabled',
    verb: 'Disable',
    consequence: 'Its held and queued calls will be denied, and so will new ones.',
  },
  require_approval: {
    label: 'Hold every call for a person',
    verb: 'Stop holding',
    consequence: 'Only the policy will decide whether its calls are held.',
  },
};
type Switch = keyof typeof SWITCHES;

function Switches({ tool, onChanged }: { tool: Tool; onChanged(): void }): VNode {
  const [asked, setAsked] = useState<Switch>();
  const { run, error } = useAction();
  const set = (field: Switch, isOn: boolean): Promise<Tool> =>
    booth.tools.put({ ...tool, [field]: isOn }, { ifMatch: tool.version }).finally(onChanged);
  return (
    <>
      <div class="facts">
        {(Object.keys(SWITCHES) as Switch[]).map((field) => (
          <Checkbox
            key={field}
            isSwitch
            label={SWITCHES[field].label}
            checked={tool[field]}
            onChange={(isOn) => (isOn ? run(() => set(field, true)) : setAsked(field))}
          />
        ))}
      </div>
      <Failure error={error} />
      {asked && (
        <Dialog
          title={`${SWITCHES[asked].verb} ${tool.name}?`}
          submit={SWITCHES[asked].verb}
          tone="danger"
          onSubmit={() => set(asked, false)}
          onClose={() => setAsked(undefined)}
        >
          <p>{SWITCHES[asked].consequence}</p>
        </Dialog>
      )}
    </>
  );
}

interface VersionsProps {
  name: string;
  onChanged(): void;
  onRolledBack(done: Rollback): void;
}

function ToolVersions({ name, onChanged, onRolledBack }: VersionsProps): VNode {
  const { isAdmin } = useMe();
  const versions = usePages((page) => booth.tools.versions(name, page), `tools/${name}/versions`);
  const restore = (old: Tool, latest: Tool): Promise<void> =>
    booth.tools
      .rollback(name, { to: old.version }, { ifMatch: latest.version })
      .then(onRolledBack)
      .finally(onChanged);
  return (
    <>
      {isAdmin && <a href={withQuery(link('approvals'), { tool: name })}>Its held calls</a>}
      <Versions
        versions={versions}
        fields={TOOL_FIELDS}
        whole={(tool) => <Reading fields={TOOL_FIELDS} value={editable(tool).value} />}
        restore={isAdmin ? restore : undefined}
        consequence="Calls that are already held keep the version that they were made with."
      />
    </>
  );
}
