import type { VNode } from 'preact';
import type { Call, CallQuery } from '../../contract/calls.js';
import { booth } from '../api.js';
import { usePages } from '../loading.js';
import { link } from '../router.js';
import { Badge } from '../ui/layout.js';
import { Empty } from '../ui/states.js';
import { PagedTable } from '../ui/table.js';
import { Ago, Text } from '../ui/text.js';
import { duration } from '../wording.js';

export function timeTaken({ started_at, finished_at }: Call): string | undefined {
  return started_at && finished_at ? duration(Date.parse(finished_at) - Date.parse(started_at)) : undefined;
}

export function CallTable({ query, empty }: { query: CallQuery; empty: string }): VNode {
  const calls = usePages((page) => booth.calls.list({ ...query, ...page }), '', true);
  return (
    <PagedTable
      paged={calls}
      empty={<Empty title="No calls">{empty}</Empty>}
      columns={{
        Tool: ({ id, tool }) => (
          <a href={link('calls', id)}>
            <Text>{tool || '(no name)'}</Text>
          </a>
        ),
        Status: ({ status }) => <Badge of={status} />,
        'Asked by': ({ subject }) => subject,
        For: ({ user_id }) => user_id,
        Took: timeTaken,
        Made: ({ created_at }) => <Ago time={created_at} />,
      }}
    />
  );
}
