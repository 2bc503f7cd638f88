import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { CallQuery, CallStatus } from '../../contract/calls.js';
import { CALL_STATUSES } from '../../contract/statuses.js';
import { useSettled } from '../loading.js';
import type { PageProps } from '../router.js';
import { Input, Select } from '../ui/fields.js';
import { Page } from '../ui/layout.js';
import { CallPage } from './call.js';
import { CallTable } from './call-table.js';
import { SessionPage } from './session.js';

const PERIODS = [
  ['', 'Any time'],
  ['1', 'Last hour'],
  ['24', 'Last day'],
  ['168', 'Last week'],
] as const;

export function Calls({ route: [kind, id] }: PageProps): VNode {
  if (!id) return <CallList />;
  return kind === 'sessions' ? <SessionPage key={id} id={id} /> : <CallPage key={id} id={id} />;
}

function queryOf(filters: URLSearchParams): CallQuery {
  const text = (name: string): string | undefined => filters.get(name)?.trim() || undefined;
  const [status, hours] = [text('status'), Number(text('hours'))];
  return {
    status: status ? [status as CallStatus] : undefined,
    tool: text('tool'),
    user_id: text('user_id'),
    session_id: text('session_id'),
    since: hours ? new Date(Date.now() - hours * 3_600_000).toISOString() : undefined,
  };
}

/** The filters are kept in the address, so that a view can be shared. */
function CallList(): VNode {
  const [search, setSearch] = useState(location.search.slice(1));
  const settled = useSettled(search);
  const filters = new URLSearchParams(search);
  const bound = (name: string): { value: string; onChange(value: string): void } => ({
    value: filters.get(name) ?? '',
    onChange(value) {
      if (value) filters.set(name, value);
      else filters.delete(name);
      history.replaceState(null, '', `?${filters}`);
      setSearch(String(filters));
    },
  });
  return (
    <Page title="Calls">
      <div class="filters">
        <Select label="Status" options={[['', 'Any'], ...CALL_STATUSES]} {...bound('status')} />
        <Select label="Made" options={PERIODS} {...bound('hours')} />
        <Input label="Tool" {...bound('tool')} />
        <Input label="User" {...bound('user_id')} />
        <Input label="Session" {...bound('session_id')} />
      </div>
      <CallTable
        key={settled}
        query={queryOf(new URLSearchParams(settled))}
        empty={settled ? 'None matches these filters.' : 'They appear here as agents make them.'}
      />
    </Page>
  );
}
