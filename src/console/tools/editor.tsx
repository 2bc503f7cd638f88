import type { VNode } from 'preact';
import type { ToolInput } from '../../contract/tools.js';
import type { JsonObject } from '../../json/index.js';
import { booth } from '../api.js';
import { Editor, editable, type Saved } from '../config/editor.js';
import { checkNameIsFree } from '../config/names.js';
import { line } from '../forms/simple.js';
import { useLoad } from '../loading.js';
import { link } from '../router.js';
import { Page } from '../ui/layout.js';
import { Await } from '../ui/states.js';
import { TOOL_FIELDS } from './fields.js';

const NEW_FIELDS = {
  name: line('Name', { required: true, hint: 'What the model calls it by, such as refund_order.' }),
  ...TOOL_FIELDS,
};

/** Without a `name`, it makes a new tool. */
export function ToolEditor({ name }: { name?: string }): VNode {
  const start = useLoad(async () =>
    name ? editable(await booth.tools.get(name)) : { value: { type: 'call', call: {} } },
  );
  const back = name ? link('tools', name) : link('tools');

  async function save(draft: JsonObject, ifMatch?: number): Promise<Saved> {
    if (!name && draft.name) await checkNameIsFree(booth.tools.get(String(draft.name)), 'tool');
    const definition = (name ? { ...draft, name } : draft) as ToolInput;
    const tool = await (name ? booth.tools.put(definition, { ifMatch }) : booth.tools.create(definition));
    return { to: link('tools', tool.name), warnings: tool.warnings };
  }

  return (
    <Page title={name ? `Edit ${name}` : 'New tool'} back={[name ?? 'Tools', back]}>
      <Await loaded={start}>
        {(stored) => (
          <Editor
            fields={name ? TOOL_FIELDS : NEW_FIELDS}
            start={stored}
            save={save}
            back={back}
            readLatest={name ? () => booth.tools.get(name) : undefined}
          />
        )}
      </Await>
    </Page>
  );
}
