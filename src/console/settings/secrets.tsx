import type { VNode } from 'preact';
import { booth } from '../api.js';
import { usePages } from '../loading.js';
import { Confirm } from '../ui/dialog.js';
import { Input } from '../ui/fields.js';
import { Empty } from '../ui/states.js';
import { PagedTable } from '../ui/table.js';
import { Ago } from '../ui/text.js';
import { commaList } from '../wording.js';
import { Add, type Entries } from './add.js';

export function Secrets(): VNode {
  const secrets = usePages((page) => booth.secrets.list(page));
  const save = ({ name = '', value = '', hosts, user_id }: Entries): Promise<void> =>
    booth.secrets.put(name, { value, hosts: commaList(hosts) }, { user_id }).then(secrets.reload);
  return (
    <>
      <Add title="Set a secret" about="Tools use them. Nobody can read one back." save={save}>
        {(field) => (
          <>
            <Input label="Name" hint="A secret of the same name is replaced." required {...field('name')} />
            <Input label="Value" type="password" required {...field('value')} />
            <Input
              label="Hosts"
              hint="The only hosts that it may be sent to, separated by commas."
              {...field('hosts')}
            />
            <Input label="User" hint="Only for one user's own value." {...field('user_id')} />
          </>
        )}
      </Add>
      <PagedTable
        paged={secrets}
        empty={<Empty title="No secrets">Store a token here, and name it in a tool's auth.</Empty>}
        columns={{
          Name: ({ name }) => name,
          User: ({ user_id }) => user_id,
          Hosts: ({ hosts }) => hosts?.join(', ') ?? 'Any',
          Changed: ({ updated_at }) => <Ago time={updated_at} />,
          Action: ({ name, user_id }) => (
            <Confirm
              key={name + user_id}
              verb="Delete"
              what={name}
              onConfirm={() =>
                booth.secrets.delete(name, { user_id: user_id ?? undefined }).then(secrets.reload)
              }
            >
              Calls that need it will fail.
            </Confirm>
          ),
        }}
      />
    </>
  );
}
