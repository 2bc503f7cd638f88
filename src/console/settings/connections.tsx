import type { VNode } from 'preact';
import { booth } from '../api.js';
import { usePages } from '../loading.js';
import { Confirm } from '../ui/dialog.js';
import { Badge, Section } from '../ui/layout.js';
import { PagedTable } from '../ui/table.js';
import { Ago } from '../ui/text.js';
import { inWords } from '../wording.js';

export function Connections(): VNode {
  const servers = usePages((page) => booth.mcpServers.list(page));
  const runners = usePages((page) => booth.runners.list(page));
  const providers = usePages((page) => booth.providers.list(page));
  const connections = usePages((page) => booth.connections.list(page));
  const none = <p class="muted">None.</p>;
  return (
    <>
      <Section title="MCP servers">
        <PagedTable
          paged={servers}
          empty={none}
          columns={{
            Name: ({ name }) => name,
            URL: ({ url }) => url,
            Changed: ({ updated_at }) => <Ago time={updated_at} />,
          }}
        />
      </Section>
      <Section title="Runners">
        <PagedTable
          paged={runners}
          empty={none}
          columns={{
            Subject: ({ subject }) => subject,
            Status: ({ online }) => <Badge of={online ? 'online' : 'offline'} />,
            'Last seen': ({ last_seen_at }) => (last_seen_at ? <Ago time={last_seen_at} /> : 'Never'),
            Tools: ({ tools }) => tools.join(', '),
          }}
        />
      </Section>
      <Section title="OAuth providers">
        <PagedTable
          paged={providers}
          empty={none}
          columns={{
            Name: ({ name }) => name,
            Grant: ({ grant }) => inWords(grant),
            Scopes: ({ scopes }) => scopes?.join(', '),
            'Redirect URI': ({ redirect_uri }) => redirect_uri,
          }}
        />
      </Section>
      <Section title="Connected accounts">
        <PagedTable
          paged={connections}
          empty={none}
          columns={{
            Provider: ({ provider }) => provider,
            User: ({ user_id }) => user_id ?? 'The whole tenant',
            Status: ({ status }) => <Badge of={status} />,
            Action: ({ id }) => (
              <Confirm
                key={id}
                verb="Revoke"
                what="this connection"
                onConfirm={() => booth.connections.delete(id).then(connections.reload)}
              >
                Tools cannot act through it until it is connected again.
              </Confirm>
            ),
          }}
        />
      </Section>
    </>
  );
}
