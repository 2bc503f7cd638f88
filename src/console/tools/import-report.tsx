import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ImportReport } from '../../contract/imports.js';
import { ServerChanges } from '../ui/diff.js';
import { Button, Checkbox, Input } from '../ui/fields.js';
import { Badge } from '../ui/layout.js';
import { Notice } from '../ui/states.js';
import { LongText, Text } from '../ui/text.js';
import { counted, warningInWords } from '../wording.js';

const ROWS_AT_FIRST = 100;

interface ReportProps {
  report: ImportReport;
  /** Hears which tools are left out. Without it, there is no choice. */
  onChoose?(left: string[]): void;
}

export function Report({ report, onChoose }: ReportProps): VNode {
  const { created, updated, unchanged, skipped, warnings, changes } = report;
  const [left, setLeft] = useState(new Set<string>());
  const [search, setSearch] = useState('');
  const [shown, setShown] = useState(ROWS_AT_FIRST);
  const tools = Object.entries({ changed: updated, new: created, unchanged }).flatMap(([state, names]) =>
    names.map((name) => ({ name, state })),
  );
  const found = tools.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()));
  const notes = [
    ...skipped.map(({ name, reason }) => `${name} is skipped: ${warningInWords(reason)}`),
    ...warnings,
  ];

  function choose(some: { name: string }[], isChosen: boolean): void {
    const next = new Set(left);
    for (const { name } of some) next[isChosen ? 'delete' : 'add'](name);
    setLeft(next);
    onChoose?.([...next]);
  }
  const changesIn = (tool: string) => changes.filter(({ name }) => name === tool);

  return (
    <>
      <Notice tone="info">
        {`${created.length} new, ${updated.length} changed, ${unchanged.length} unchanged. `}
        {left.size > 0 && `${counted(left.size, 'tool')} left out. `}
        Nothing is stored yet.
      </Notice>
      {notes.length > 0 && (
        <details class="notice warn" open={notes.length <= 5}>
          <summary>{counted(notes.length, 'warning')}</summary>
          <LongText>{notes.map(warningInWords).join('\n')}</LongText>
        </details>
      )}
      {tools.length > 10 && <Input label="Find" type="search" value={search} onChange={setSearch} />}
      {onChoose && tools.length > 1 && (
        <div class="row">
          <Button onClick={() => choose(found, true)}>Choose all</Button>
          <Button onClick={() => choose(found, false)}>Choose none</Button>
        </div>
      )}
      {found.length > 0 && (
        <ul class="lines">
          {found.slice(0, shown).map(({ name, state }) => (
            <li key={name}>
              <div>
                {onChoose ? (
                  <Checkbox
                    label={name}
                    checked={!left.has(name)}
                    onChange={(isOn) => choose([{ name }], isOn)}
                  />
                ) : (
                  <Text>{name}</Text>
                )}
                {state === 'changed' && changesIn(name).length > 0 && (
                  <ServerChanges changes={changesIn(name)} />
                )}
              </div>
              <Badge of={state} tone={state === 'changed' ? 'warn' : state === 'new' ? 'good' : 'plain'} />
            </li>
          ))}
        </ul>
      )}
      {found.length > shown && <Button onClick={() => setShown(shown * 4)}>Show more</Button>}
    </>
  );
}
