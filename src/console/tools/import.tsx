// A dry run comes first, so that nothing is replaced unseen.

import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { ImportQuery, ImportReport } from '../../contract/imports.js';
import { warningsOnListing } from '../../contract/listing.js';
import type { McpImport } from '../../contract/mcp-servers.js';
import type { OpenApiImport } from '../../contract/openapi-import.js';
import { decodeText, getOwn, isJsonObject, type JsonObject } from '../../json/index.js';
import { booth, fieldFault, messageOf } from '../api.js';
import { auth } from '../config/credentials.js';
import { Editor, type Saved } from '../config/editor.js';
import { OFFERED, pairs, words } from '../config/fields.js';
import { type Fields, FieldView, kindOfField } from '../forms/field.js';
import { group, list } from '../forms/nested.js';
import { choice as chooseOne, code, line, several, tick } from '../forms/simple.js';
import { useLoad } from '../loading.js';
import { filterIn, link } from '../router.js';
import { Page, Tabs } from '../ui/layout.js';
import { Await } from '../ui/states.js';
import { inWords } from '../wording.js';
import { HEADERS, serverName, TOOL_FIELDS } from './fields.js';
import { Report } from './import-report.js';

/** A longer document is not put in a text box, where it would freeze the page. */
const LONGEST_SHOWN = 200_000;

/** Text that is pasted, or read from a file. */
const fileOrText = kindOfField((props): VNode => {
  const { field, value, onChange } = props;
  async function open({ currentTarget }: { currentTarget: HTMLInputElement }): Promise<void> {
    const file = currentTarget.files?.[0];
    if (file) onChange(decodeText(new Uint8Array(await file.arrayBuffer())));
  }
  const size = typeof value === 'string' ? value.length : 0;
  return (
    <>
      {size > LONGEST_SHOWN ? (
        <p>The file has been read: {size.toLocaleString()} characters.</p>
      ) : (
        <FieldView {...props} field={code(field.label, { hint: field.hint, required: field.required })} />
      )}
      <input type="file" aria-label="Or choose a file" accept=".json,.yaml,.yml" onChange={open} />
    </>
  );
});

const builtins = kindOfField((props): VNode => {
  const loaded = useLoad(() => booth.builtins.list(OFFERED));
  return (
    <Await loaded={loaded}>
      {({ data }) => {
        const options = [...Map.groupBy(data, ({ category }) => category)].map(
          ([category, tools]) =>
            [
              `category:${category}`,
              `${inWords(category)}: ${tools.map(({ name }) => name).join(', ')}`,
            ] as const,
        );
        return <FieldView {...props} field={several(props.field.label, { options, required: true })} />;
      }}
    </Await>
  );
});

const revive = tick('Bring back tools that were deleted', { rare: true });
const prefix = line('Prefix for the names', { hint: 'Such as shop_.' });

const { risk, require_approval, summary, category, hidden } = TOOL_FIELDS;
const overrides = list(
  'Settings for some of its tools',
  group('Setting', {
    tools: words('Tools', {
      required: true,
      hint: 'Names, or terms such as risk:dangerous, separated by commas.',
    }),
    set: group('They get', { risk, require_approval, summary, category, hidden }, { required: true }),
  }),
  { rare: true, hint: 'They are applied again at each import.' },
);

interface Source {
  label: string;
  fields: Fields;
  send(draft: JsonObject, options: ImportQuery): Promise<ImportReport>;
  /** The draft, narrowed to some of the tools that it would make. Without this, all are imported. */
  narrowed?(draft: JsonObject, chosen: string[], left: string[]): JsonObject;
}

async function definitionsIn(text: unknown): Promise<{ definitions: object[]; warnings: string[] }> {
  const { fromYaml } = await import('../config/yaml.js');
  try {
    const read = fromYaml(String(text));
    if (!isJsonObject(read) || !read.tools) return { definitions: [read].flat() as object[], warnings: [] };
    return { definitions: [read.tools].flat() as object[], warnings: warningsOnListing(read) };
  } catch (error) {
    throw fieldFault('/tools', messageOf(error));
  }
}

const SOURCES: Record<string, Source> = {
  openapi: {
    label: 'An API',
    fields: {
      url: line('URL of its OpenAPI document', { when: (draft) => draft.document === undefined }),
      document: fileOrText('Or the document itself', {
        hint: 'JSON or YAML.',
        when: (draft) => draft.url === undefined,
      }),
      base_url: line('Base URL', { hint: 'Where calls go, if not where the document says.' }),
      auth: auth({ isDescribed: true }),
      prefix,
      include: words('Only these tags or operations', { rare: true }),
      headers: HEADERS,
      server_variables: pairs("Variables in the server's URL", 'Variable', { rare: true }),
      overrides,
    },
    send: (draft, options) => booth.imports.openapi(draft as OpenApiImport, options),
    narrowed(draft, chosen, left) {
      const term = (name: string): string => `operation:${name.slice(String(draft.prefix ?? '').length)}`;
      const given = Array.isArray(draft.include) ? draft.include : [];
      return {
        ...draft,
        include:
          chosen.length <= left.length
            ? chosen.map(term)
            : [...given, ...left.map((name) => `!${term(name)}`)],
      };
    },
  },
  mcp: {
    label: 'An MCP server',
    fields: {
      server: { ...serverName, hint: 'Add one under Tools › MCP servers.' },
      prefix,
      default_risk: chooseOne('Risk of tools that do not say', ['safe', 'caution', 'dangerous', 'blocked'], {
        placeholder: 'Caution, with a warning',
      }),
      user_id: line('As the customer', {
        rare: true,
        hint: "Lists the tools with this customer's credentials.",
      }),
      overrides,
    },
    send: (draft, options) => booth.imports.mcp(draft as McpImport, options),
    narrowed: ({ except }, _chosen, left) => ({
      except: [...(Array.isArray(except) ? except : []), ...left],
    }),
  },
  builtins: {
    label: 'Built-ins',
    fields: { select: builtins('Kinds') },
    send: ({ select }, options) => booth.imports.builtins({ select: select as string[] }, options),
    narrowed: (_draft, chosen) => ({ select: chosen.map((name) => `tool:${name}`) }),
  },
  tools: {
    label: 'Definitions',
    fields: {
      tools: fileOrText('Definitions', {
        required: true,
        hint: "A list in JSON or YAML, in Toolbooth's or any provider's shape.",
      }),
    },
    async send({ tools }, options) {
      const { definitions, warnings } = await definitionsIn(tools);
      const report = await booth.imports.tools(definitions, options);
      return { ...report, warnings: [...warnings, ...report.warnings] };
    },
  },
};

export function ImportPage({ source = 'openapi' }: { source?: string }): VNode {
  const tabs = Object.entries(SOURCES).map(([name, { label }]) => ({
    label,
    href: link('import', name),
    isCurrent: name === source,
  }));
  const chosen = getOwn(SOURCES, source);
  return (
    <Page title="Import tools" back={['Tools', link('tools')]}>
      <Tabs label="From" tabs={tabs} />
      {chosen && <ImportForm key={source} source={chosen} />}
    </Page>
  );
}

function ImportForm({ source: { fields, send, narrowed } }: { source: Source }): VNode {
  const choice = useRef({ all: [] as string[], left: [] as string[] });
  const previewed = useRef<string[]>([]);
  const [server] = useState(filterIn(location.search, 'server'));

  function sent({ revive, ...draft }: JsonObject, dry_run: boolean): Promise<ImportReport> {
    return send(draft, { dry_run, skip_deleted: revive !== true });
  }
  async function preview(draft: JsonObject): Promise<VNode> {
    const report = await sent(draft, true);
    previewed.current = report.warnings;
    choice.current = { all: [...report.created, ...report.updated, ...report.unchanged], left: [] };
    const onChoose = (left: string[]): void => {
      choice.current.left = left;
    };
    return <Report report={report} onChoose={narrowed && onChoose} />;
  }
  async function save(draft: JsonObject): Promise<Saved> {
    const { all, left } = choice.current;
    const chosen = all.filter((name) => !left.includes(name));
    if (chosen.length === 0) throw new Error('There is no tool to import. Choose at least one.');
    const { warnings } = await sent(
      narrowed && left.length > 0 ? { ...draft, ...narrowed(draft, chosen, left) } : draft,
      false,
    );
    return { to: link('tools'), warnings: warnings.filter((one) => !previewed.current.includes(one)) };
  }

  return (
    <Editor
      fields={{ ...fields, revive }}
      start={{ value: server ? { server } : {} }}
      trial={{ label: 'Preview', run: async (draft) => ({ findings: await preview(draft) }) }}
      submit="Import"
      save={save}
      back={link('tools')}
    />
  );
}
