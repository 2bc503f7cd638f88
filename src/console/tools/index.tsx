import type { VNode } from 'preact';
import { booth, useMe } from '../api.js';
import { Intro } from '../config/resource.js';
import { type View, Views } from '../config/views.js';
import { usePages, useSettled } from '../loading.js';
import { currentFilters, link, type PageProps } from '../router.js';
import { Input } from '../ui/fields.js';
import { Badge } from '../ui/layout.js';
import { Empty } from '../ui/states.js';
import { PagedTable } from '../ui/table.js';
import { Text } from '../ui/text.js';
import { shortened } from '../wording.js';
import { ToolEditor } from './editor.js';
import { TYPES } from './fields.js';
import { ImportPage } from './import.js';
import { SOURCE_VIEWS } from './sources.js';
import { Start } from './start.js';
import { ToolPage } from './tool.js';

const TOOLS: View = { label: 'Tools', path: ['tools'], List: ToolList };

export function Tools({ route }: PageProps): VNode {
  const { isAdmin } = useMe();
  const [first, name, tab] = route;
  if (first === 'tools' && name) {
    return isAdmin && tab === 'edit' ? (
      <ToolEditor key={name} name={name} />
    ) : (
      <ToolPage key={name} name={name} tab={tab} />
    );
  }
  if (isAdmin && first === 'new-tool') return <ToolEditor />;
  if (isAdmin && first === 'import') return <ImportPage source={name} />;
  if (isAdmin && first === 'start') return <Start />;
  return <Views title="Tools" views={isAdmin ? [TOOLS, ...SOURCE_VIEWS] : [TOOLS]} route={route} />;
}

function ToolList(): VNode {
  const { isAdmin } = useMe();
  const search = currentFilters().bound('q');
  const q = useSettled(search.value.trim());
  const tools = usePages((page) => booth.tools.list({ q: q || undefined, ...page }), `tools?${q}`);
  return (
    <>
      {isAdmin && (
        <Intro about="What agents may do.">
          <div class="row">
            <a class="button" href={link('import')}>
              Import
            </a>
            <a class="button primary" href={link('new-tool')}>
              New tool
            </a>
          </div>
        </Intro>
      )}
      <Input label="Search" type="search" {...search} />
      <PagedTable
        paged={tools}
        empty={
          <Empty title="No tools">
            {q ? (
              'No name or description has that text.'
            ) : isAdmin ? (
              <a href={link('start')}>Get started</a>
            ) : (
              'An admin can add them.'
            )}
          </Empty>
        }
        columns={{
          Tool: ({ name, description, enabled }) => (
            <>
              <a href={link('tools', name)}>{name}</a> {!enabled && <Badge of="disabled" />}
              <small>
                <Text>{shortened(description, 120)}</Text>
              </small>
            </>
          ),
          Type: ({ type }) => TYPES[type],
          Risk: ({ risk }) => <Badge of={risk} />,
          Approval: ({ require_approval }) => (require_approval ? 'Always' : 'By policy'),
          Version: ({ version }) => version,
        }}
      />
    </>
  );
}
