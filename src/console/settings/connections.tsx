import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ConnectionInput, NewConnection } from '../../contract/connections.js';
import type { JsonObject } from '../../json/index.js';
import { booth } from '../api.js';
import { confirmUrl, credential, registration } from '../config/credentials.js';
import { namesIn, OFFERED, pairs, words } from '../config/fields.js';
import { type Condition, Health } from '../config/health.js';
import { Intro, viewOf } from '../config/resource.js';
import { Members } from '../forms/nested.js';
import { choice, line, named } from '../forms/simple.js';
import { usePages } from '../loading.js';
import { Confirm, Dialog, Opener } from '../ui/dialog.js';
import { CopyButton } from '../ui/fields.js';
import { Badge } from '../ui/layout.js';
import { Empty, Notice } from '../ui/states.js';
import { PagedTable } from '../ui/table.js';
import { Ago } from '../ui/text.js';

const rare = true;
const asksUsers = ({ grant }: JsonObject): boolean => grant !== 'client_credentials';

async function conditionOf(provider: string): Promise<Condition> {
  const count = async (status: 'active' | 'expired'): Promise<string> => {
    const { data, next_cursor } = await booth.connections.list({ provider, status, ...OFFERED });
    return `${data.length}${next_cursor ? '+' : ''}`;
  };
  const [active, expired] = await Promise.all([count('active'), count('expired')]);
  if (active === '0' && expired === '0')
    return { state: 'unused', tone: 'plain', detail: 'No account is connected.' };
  const detail = `Accounts: ${active} active, ${expired} expired.`;
  if (expired === '0') return { state: 'working', tone: 'good', detail };
  return active === '0'
    ? { state: 'failing', tone: 'bad', detail }
    : { state: 'some expired', tone: 'warn', detail };
}

export const PROVIDERS = viewOf('Providers', {
  noun: 'provider',
  about: 'OAuth services, at which tools act through connected accounts.',
  path: ['settings', 'providers'],
  store: booth.providers,
  fields: {
    preset: choice(
      'Service',
      [
        ['google', 'Google'],
        ['github', 'GitHub'],
        ['slack', 'Slack'],
        ['atlassian', 'Atlassian'],
      ],
      {
        placeholder: 'Another',
        hint: "A known service's addresses and parameters are filled in for you.",
      },
    ),
    grant: choice(
      'Accounts',
      [
        ['authorization_code', 'Each person connects their own'],
        ['client_credentials', "The application's own, with no consent"],
      ],
      {
        placeholder: 'Each person connects their own, by default',
      },
    ),
    issuer: line('Issuer', { hint: 'Its other addresses are discovered from it. Or give them below.' }),
    authorization_url: line('Consent URL', { when: asksUsers }),
    token_url: line('Token URL'),
    client_id: line('Client id', { hint: 'With an issuer and no id, Toolbooth registers itself.' }),
    client_secret: credential('Client secret'),
    scopes: words('Scopes'),
    hosts: words('Hosts', {
      placeholder: 'Any host',
      hint: 'The only hosts that its tokens may be sent to, separated by commas.',
    }),
    confirm_url: confirmUrl({ when: asksUsers }),
    revocation_url: line('Revocation URL', { rare }),
    client_auth: choice(
      'The client secret is sent',
      [
        ['basic', 'As a password'],
        ['post', 'In the form'],
      ],
      { rare, placeholder: 'As a password, by default' },
    ),
    registration: registration({ rare, when: asksUsers }),
    token_format: choice(
      'Token requests are',
      [
        ['form', 'A form'],
        ['json', 'JSON'],
      ],
      { rare, placeholder: 'A form, by default' },
    ),
    token_header: line('Header for the token', { rare, placeholder: 'Authorization: Bearer' }),
    scope_parameter: choice(
      'Scopes go in',
      [
        ['scope', 'scope'],
        ['user_scope', 'user_scope'],
      ],
      { rare, placeholder: 'scope, by default' },
    ),
    scope_separator: choice(
      'Between scopes stands',
      [
        [' ', 'A space'],
        [',', 'A comma'],
      ],
      { rare, placeholder: 'A space, by default' },
    ),
    authorization_params: pairs('Added to the consent URL', 'Parameter', { rare, when: asksUsers }),
    token_params: pairs('Added to token requests', 'Parameter', { rare }),
  },
  columns: {
    Health: ({ name }) => <Health read={() => conditionOf(name)} />,
    Scopes: ({ scopes }) => scopes?.join(', '),
    'Redirect URI to register': ({ redirect_uri, grant }) =>
      grant === 'authorization_code' ? redirect_uri : undefined,
  },
  onDelete: 'Tools can no longer act through its accounts.',
});

async function providerNames(): Promise<string[]> {
  const [own, { data }] = await Promise.all([
    namesIn(booth.providers.list(OFFERED)),
    booth.mcpServers.list(OFFERED),
  ]);
  return [...own, ...data.filter(({ auth }) => auth?.type === 'oauth').map(({ name }) => `mcp:${name}`)];
}

const ACCOUNT = {
  provider: named('Provider', { required: true, names: providerNames }),
  user_id: line('Customer', { hint: 'Leave it empty for an account that all calls share.' }),
};

function ConnectDialog({ onMade, onClose }: { onMade(made: NewConnection): void; onClose(): void }): VNode {
  const [draft, setDraft] = useState<JsonObject>({});
  return (
    <Dialog
      title="Connect an account"
      submit="Connect"
      onSubmit={() => booth.connections.create(draft as ConnectionInput).then(onMade)}
      onClose={onClose}
    >
      <Members fields={ACCOUNT} value={draft} onChange={setDraft} />
    </Dialog>
  );
}

export function Accounts(): VNode {
  const accounts = usePages((page) => booth.connections.list(page), 'connections');
  const [consent, setConsent] = useState<string | null>();
  function onMade({ authorize_url }: NewConnection): void {
    setConsent(authorize_url);
    accounts.reload();
  }
  return (
    <>
      <Intro about="Accounts that have been connected at a provider.">
        <Opener label="Connect an account" tone="primary">
          {(onClose) => <ConnectDialog onMade={onMade} onClose={onClose} />}
        </Opener>
      </Intro>
      {consent && (
        <Notice tone="info">
          <span>
            The account's owner must{' '}
            <a href={consent} target="_blank" rel="noreferrer">
              consent at this link
            </a>
            .
          </span>
          <CopyButton text={consent} />
        </Notice>
      )}
      <PagedTable
        paged={accounts}
        empty={<Empty title="No accounts">Each is connected at one of your providers.</Empty>}
        columns={{
          Provider: ({ provider, id }) => (
            <>
              {provider}
              <small>{id}</small>
            </>
          ),
          Customer: ({ user_id }) => user_id ?? 'Shared by all',
          Status: ({ status }) => <Badge of={status} tone={status === 'expired' ? 'bad' : undefined} />,
          Changed: ({ updated_at }) => <Ago time={updated_at} />,
          Action: ({ id }) => (
            <Confirm
              verb="Revoke"
              what="this account"
              onConfirm={() => booth.connections.delete(id).then(accounts.reload)}
            >
              Tools cannot act through it until it is connected again.
            </Confirm>
          ),
        }}
      />
    </>
  );
}
