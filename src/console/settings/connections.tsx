import type { VNode } from 'preact';
import type { Connection, Provider } from '../../contract/connections.js';
import type { McpServer } from '../../contract/mcp-servers.js';
import type { Page } from '../../contract/shapes.js';
import { booth } from '../api.js';
import { usePages } from '../loading.js';
import { Confirm } from '../ui/dialog.js';
import { Badge, Section } from '../ui/layout.js';
import { PagedTable } from '../ui/table.js';
import { Ago } from '../ui/text.js';
import { inWords } from '../wording.js';

export function Connections(): VNode {
  const servers = usePages((page) =>
    booth.request<Page<McpServer>>('GET', '/v1/mcp-servers', { query: page }),
  );
  const providers = usePages((page) =>
    booth.request<Page<Provider>>('GET', '/v1/providers', { query: page }),
  );
  const connections = usePages((page) =>
    booth.request<Page<Connection>>('GET', '/v1/connections', { query: page }),
  );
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
                onConfirm={() => booth.request('DELETE', `/v1/connections/${id}`).then(connections.reload)}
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
