import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ImportReport } from '../../contract/imports.js';
import { parseJson } from '../../json/index.js';
import { booth } from '../api.js';
import { useAction } from '../loading.js';
import { Dialog } from '../ui/dialog.js';
import { Button, Input, Select, TextArea } from '../ui/fields.js';
import { Facts } from '../ui/layout.js';
import { Failure } from '../ui/states.js';
import { commaList } from '../wording.js';

const SOURCES = {
  openapi: {
    name: 'An OpenAPI document',
    label: 'Its URL, or the document as JSON or YAML',
    body: (text: string) => (/^https?:\S+$/.test(text.trim()) ? { url: text.trim() } : { document: text }),
  },
  tools: {
    name: 'Tool definitions',
    label: "A JSON list, in Toolbooth's or any provider's shape",
    body: (text: string) => parseJson(text),
  },
  builtins: {
    name: 'Built-ins',
    label: 'Names or categories, such as memory, plan',
    body: (text: string) => ({ select: commaList(text) }),
  },
  mcp: {
    name: 'An MCP server',
    label: 'The name of a registered server',
    body: (text: string) => ({ server: text.trim() }),
  },
};

/** A dry run comes first, so that nothing is replaced unseen. */
export function ImportDialog({ onImported, onClose }: { onImported(): void; onClose(): void }): VNode {
  const [draft, setDraft] = useState({ source: 'openapi', text: '', prefix: '' });
  const [trial, setTrial] = useState<{ of: typeof draft; report: ImportReport }>();
  const preview = useAction();
  const { label, body } = SOURCES[draft.source as keyof typeof SOURCES];
  const takesPrefix = draft.source === 'openapi' || draft.source === 'mcp';
  const report = trial?.of === draft ? trial.report : undefined;

  const send = (dry_run: boolean): Promise<ImportReport> =>
    booth.request('POST', `/v1/imports/${draft.source}`, {
      query: { dry_run },
      takes: 900,
      body:
        takesPrefix && draft.prefix
          ? { ...(body(draft.text) as object), prefix: draft.prefix }
          : body(draft.text),
    });

  return (
    <Dialog
      title="Import tools"
      submit="Import"
      disabled={!report}
      onSubmit={() => send(false).then(onImported)}
      onClose={onClose}
    >
      <Select
        label="From"
        value={draft.source}
        options={Object.entries(SOURCES).map(([key, { name }]) => [key, name] as const)}
        onChange={(source) => setDraft({ ...draft, source })}
      />
      <TextArea
        code
        rows={6}
        label={label}
        value={draft.text}
        onChange={(text) => setDraft({ ...draft, text })}
      />
      {takesPrefix && (
        <Input
          label="Prefix for the names"
          value={draft.prefix}
          onChange={(prefix) => setDraft({ ...draft, prefix })}
        />
      )}
      <Button
        disabled={preview.busy}
        onClick={() => preview.run(async () => setTrial({ of: draft, report: await send(true) }))}
      >
        Preview
      </Button>
      <Failure error={preview.error} />
      {report && (
        <Facts
          of={{
            New: report.created.join(', ') || 'None',
            Replaced: report.updated.join(', '),
            Unchanged: report.unchanged.length,
            Skipped: report.skipped.map(({ name, reason }) => `${name}: ${reason}`).join('\n'),
            Warnings: report.warnings.join('\n'),
          }}
        />
      )}
    </Dialog>
  );
}
