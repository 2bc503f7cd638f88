import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { booth, useMe } from '../api.js';
import { usePages, useSettled } from '../loading.js';
import { link, navigate, type PageProps } from '../router.js';
import { Button, Input } from '../ui/fields.js';
import { Badge, Page } from '../ui/layout.js';
import { Empty } from '../ui/states.js';
import { PagedTable } from '../ui/table.js';
import { Text } from '../ui/text.js';
import { ToolEditor } from './editor.js';
import { ImportDialog } from './import.js';
import { ToolPage } from './tool.js';

export function Tools({ route: [, name, tab] }: PageProps): VNode {
  return name ? <ToolPage key={name} name={name} tab={tab} /> : <ToolList />;
}

function ToolList(): VNode {
  const { isAdmin } = useMe();
  const [search, setSearch] = useState('');
  const [dialog, setDialog] = useState<'new' | 'import'>();
  const q = useSettled(search.trim());
  const tools = usePages((page) => booth.tools.list({ q: q || undefined, ...page }), q);
  const onClose = (): void => setDialog(undefined);
  const actions = isAdmin && (
    <>
      <Button onClick={() => setDialog('import')}>Import</Button>
      <Button tone="primary" onClick={() => setDialog('new')}>
        New tool
      </Button>
    </>
  );
  return (
    <Page title="Tools" actions={actions}>
      <Input label="Search" value={search} onChange={setSearch} />
      <PagedTable
        paged={tools}
        empty={
          <Empty title="No tools">
            {q
              ? 'No name or description has that text.'
              : 'An admin can define one, or import an OpenAPI document.'}
          </Empty>
        }
        columns={{
          Tool: ({ name, description }) => (
            <>
              <a href={link('tools', name)}>{name}</a>
              <small>
                <Text>{description.slice(0, 120)}</Text>
              </small>
            </>
          ),
          Type: ({ type }) => type,
          Risk: ({ risk, enabled }) => <Badge of={enabled ? risk : 'disabled'} />,
          Approval: ({ require_approval }) => (require_approval ? 'Always' : 'By policy'),
          Version: ({ version }) => version,
        }}
      />
      {dialog === 'new' && (
        <ToolEditor onSaved={({ name }) => navigate(link('tools', name))} onClose={onClose} />
      )}
      {dialog === 'import' && <ImportDialog onImported={tools.reload} onClose={onClose} />}
    </Page>
  );
}
