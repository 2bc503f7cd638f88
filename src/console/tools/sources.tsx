// What tools are made from, and what is kept beside them.
import type { VNode } from 'preact';
import type { McpServer } from '../../contract/mcp-servers.js';
import type { PublishedVersion } from '../../contract/published.js';
import type { JsonObject } from '../../json/index.js';
import { booth, messageOf, statusOf } from '../api.js';
import { auth, secretName } from '../config/credentials.js';
import { OFFERED, pairs, selector, words } from '../config/fields.js';
import { type Condition, Health } from '../config/health.js';
import { fullName, Intro, viewOf } from '../config/resource.js';
import { objectSchema } from '../config/schema-field.js';
import type { View } from '../config/views.js';
import { described } from '../forms/from-schema.js';
import { group, map } from '../forms/nested.js';
import { choice, code, count, line, number, prose, text } from '../forms/simple.js';
import { usePages } from '../loading.js';
import { rules } from '../policy/fields.js';
import { toolsInWords } from '../policy/terms.js';
import { link, withQuery } from '../router.js';
import { Opener } from '../ui/dialog.js';
import { Badge } from '../ui/layout.js';
import { Empty } from '../ui/states.js';
import { type Columns, PagedTable } from '../ui/table.js';
import { Ago } from '../ui/text.js';
import { counted, shortened } from '../wording.js';
import { HEADERS, SCHEMAS } from './fields.js';
import { ServerSignIn } from './server-sign-in.js';

const rare = true;
const changed = ({ updated_at }: { updated_at: string }): VNode => <Ago time={updated_at} />;

/** A dry run of its import asks the server for its tools, with its credentials. */
async function serverCondition({ name: server, auth }: McpServer): Promise<Condition> {
  if (auth?.type === 'oauth') {
    const { data, next_cursor } = await booth.connections.list({
      provider: `mcp:${server}`,
      status: 'active',
      ...OFFERED,
    });
    if (!next_cursor && data.every(({ user_id }) => user_id !== null))
      return { state: 'not signed in', tone: 'warn', detail: 'Sign in to list its tools.' };
  }
  try {
    const { created, updated, unchanged } = await booth.imports.mcp({ server }, { dry_run: true });
    return {
      state: 'reachable',
      tone: 'good',
      detail: `It offers ${counted(created.length + updated.length + unchanged.length, 'tool')}.`,
    };
  } catch (error) {
    if (statusOf(error) !== 422) throw error;
    return { state: 'failing', tone: 'bad', detail: messageOf(error) };
  }
}

/** An app or an agent is as well as the last day's calls to the tools that use it. */
async function publishedCondition(type: 'app' | 'agent', name: string): Promise<Condition> {
  const { data } = await booth.tools.list({ select: `type:${type}`, ...OFFERED });
  const users = data.filter((tool) => {
    const ref = tool.type === 'app' ? tool.app.ref : tool.type === 'agent' ? tool.agent.ref : '';
    return ref.split('@')[0] === name;
  });
  if (users.length === 0) return { state: 'unused', tone: 'plain', detail: 'No tool uses it yet.' };
  const figures = await Promise.all(users.map((tool) => booth.stats.get({ tool: tool.name })));
  const sum = (field: 'calls' | 'failures'): number =>
    figures.reduce((total, { totals }) => total + totals[field], 0);
  if (sum('calls') === 0) return { state: 'idle', tone: 'plain', detail: 'No call in the last day.' };
  const detail = `${sum('failures').toLocaleString()} of ${counted(sum('calls'), 'call')} failed in the last day.`;
  if (sum('failures') === 0) return { state: 'working', tone: 'good', detail };
  return sum('failures') === sum('calls')
    ? { state: 'failing', tone: 'bad', detail }
    : { state: 'some failures', tone: 'warn', detail };
}

function publishedColumns(type: 'app' | 'agent'): Columns<PublishedVersion> {
  return {
    Health: (item) => <Health read={() => publishedCondition(type, fullName(item))} />,
    Version: ({ version }) => version,
    'Changed by': ({ created_by }) => created_by,
    Changed: ({ created_at }) => <Ago time={created_at} />,
  };
}

const publishedName = line('Name', { required: true, hint: 'With a namespace, such as acme/helper.' });
const inJavaScript = ({ runtime }: JsonObject): boolean => runtime === 'javascript';
const elsewhere = ({ runtime }: JsonObject): boolean => runtime === 'inference.sh';

function Runners(): VNode {
  const runners = usePages((page) => booth.runners.list(page), 'runners');
  return (
    <>
      <Intro about="A runner serves files, a shell or your own functions from your machine.">
        <a class="button primary" href={withQuery(link('settings', 'keys', 'new'), { role: 'runner' })}>
          New runner key
        </a>
      </Intro>
      <PagedTable
        paged={runners}
        empty={<Empty title="No runners">One appears here once it has started with its key.</Empty>}
        columns={{
          Runner: ({ subject }) => subject,
          Status: ({ online }) => <Badge of={online ? 'online' : 'offline'} />,
          'Last seen': ({ last_seen_at }) => (last_seen_at ? <Ago time={last_seen_at} /> : 'Never'),
          Tools: ({ tools }) => tools.join(', '),
        }}
      />
    </>
  );
}

export const SOURCE_VIEWS: View[] = [
  viewOf('MCP servers', {
    noun: 'MCP server',
    about: 'Add a server by its URL, sign in if it asks for that, and import its tools.',
    path: ['mcp-servers'],
    store: booth.mcpServers,
    fields: {
      url: line('URL', { required: true }),
      auth: auth({ isServer: true }),
      headers: HEADERS,
      transport: choice(
        'Transport',
        [
          ['http', 'Streamable HTTP'],
          ['sse', 'SSE'],
        ],
        { rare, placeholder: 'Found out' },
      ),
    },
    columns: {
      URL: ({ url }) => url,
      Health: (server) => <Health read={() => serverCondition(server)} version={server.version} />,
    },
    actions: (server) => (
      <>
        {server.auth?.type === 'oauth' && (
          <Opener label="Sign in">
            {(onClose) => <ServerSignIn server={server.name} onClose={onClose} />}
          </Opener>
        )}
        <a class="button quiet" href={withQuery(link('import', 'mcp'), { server: server.name })}>
          Import its tools
        </a>
      </>
    ),
    onDelete: 'Its tools leave the catalog, new calls to them fail, and its accounts are disconnected.',
  }),
  viewOf('Apps', {
    noun: 'app',
    about: 'Code that runs in a sandbox, or at inference.sh. A tool can call one of its functions.',
    path: ['apps'],
    store: booth.apps,
    name: publishedName,
    blank: { runtime: 'javascript', source: 'export function run(input, ctx) {\n  return input;\n}\n' },
    fields: {
      description: text('Description'),
      runtime: choice(
        'Runs',
        [
          ['javascript', 'Here, as JavaScript'],
          ['inference.sh', 'At inference.sh'],
        ],
        { required: true },
      ),
      source: code('Source', {
        required: true,
        when: inJavaScript,
        hint: 'A module that exports each function.',
      }),
      allowed_hosts: words('Hosts that it may reach', { when: inJavaScript, placeholder: 'None' }),
      remote_ref: line('Its name there', { required: true, when: elsewhere }),
      secret: secretName('Secret with the API key', { when: elsewhere }),
      functions: map(
        'Functions',
        'Function',
        group('What it takes', { description: text('Description'), ...SCHEMAS }),
        {
          hint: 'With none listed, it has one, run, that takes anything.',
        },
      ),
      setup_schema: objectSchema('Set-up that it needs', { rare }),
      base_url: line('Another address of the API', { when: elsewhere, rare }),
    },
    columns: publishedColumns('app'),
    onDelete: 'All its versions go, and calls to the tools that use it fail.',
  }),
  viewOf('Agents', {
    noun: 'agent',
    about: 'A model with instructions and tools of its own. A tool can hand work to it.',
    path: ['agents'],
    store: booth.agents,
    name: publishedName,
    blank: { model: { provider: 'openai-responses' } },
    fields: {
      description: text('Description'),
      instructions: prose('Instructions', { required: true, keepsEmpty: true }),
      model: group(
        'Model',
        {
          provider: choice(
            'Provider',
            [
              ['openai-responses', 'OpenAI (Responses)'],
              ['openai-compatible', 'One like OpenAI (Chat Completions)'],
              ['anthropic', 'Anthropic'],
            ],
            {
              required: true,
            },
          ),
          name: line('Model name', { required: true }),
          secret: secretName('Secret with the API key'),
          base_url: line('Base URL', { placeholder: "The provider's own" }),
          max_tokens: count('Tokens in one reply, at most', { rare }),
          temperature: number('Temperature', { rare }),
          context_tokens: count('Context window, in tokens', { rare }),
          parameters: map('More parameters', 'Parameter', described('Value'), {
            rare,
            hint: 'Sent as they are in each request, such as thinking or reasoning.',
          }),
          headers: HEADERS,
          query: pairs('Query', 'Query parameter', {
            rare,
            hint: "Such as Azure's api-version. A value may hold ${{secrets.NAME}}.",
          }),
        },
        { required: true },
      ),
      tools: selector('Tools that it may call', { placeholder: 'No tool' }),
      max_steps: count('Steps, at most', { rare, placeholder: '20' }),
      rules: rules({ rare, hint: 'They can only tighten the policy.' }),
      input_schema: objectSchema('Arguments', { rare, hint: 'With none listed, it takes a message.' }),
      output_schema: SCHEMAS.output_schema,
    },
    columns: publishedColumns('agent'),
    onDelete: 'All its versions go, and calls to the tools that use it fail.',
  }),
  viewOf('Toolsets', {
    noun: 'toolset',
    about: 'A name for several tools, which keys and rules can use.',
    path: ['toolsets'],
    store: booth.toolsets,
    fields: {
      description: text('Description'),
      tools: selector('Tools', { required: true, placeholder: undefined }),
    },
    columns: {
      Tools: ({ tools }) => toolsInWords(tools),
      Description: ({ description }) => shortened(description, 120) || undefined,
      Changed: changed,
    },
    onDelete: 'Keys and rules that name it will choose none of its tools.',
  }),
  viewOf('Skills', {
    noun: 'skill',
    about: 'Instructions that an agent loads when it needs them.',
    path: ['skills'],
    store: booth.skills,
    fields: {
      description: text('Description', { required: true, hint: 'What it does, and when to use it.' }),
      instructions: code('Instructions', {
        required: true,
        hint: 'Markdown. $ARGUMENTS stands for what it is invoked with.',
      }),
    },
    columns: { Description: ({ description }) => shortened(description, 200), Changed: changed },
    onDelete: 'Agents can no longer load it.',
  }),
  { label: 'Runners', path: ['runners'], List: Runners },
];
