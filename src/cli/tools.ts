import { Argument, type Command } from 'commander';
import type { Format } from '../contract/catalog.js';
import type { Tool } from '../contract/tools.js';
import { asRole, byDefault, note } from './client/command.js';
import { type Columns, fields, moment, table } from './client/layout.js';
import { limitOption } from './client/options.js';
import { visibleJson } from './client/visible.js';

const FORMATS: Format[] = ['openai-chat', 'openai-responses', 'anthropic', 'gemini', 'mcp'];

const COLUMNS: Columns<Tool> = {
  name: (tool) => tool.name,
  version: (tool) => tool.version,
  type: (tool) => tool.type,
  risk: (tool) => tool.risk,
  category: (tool) => tool.category,
  flags: ({ require_approval, hidden, deferred, enabled }) =>
    Object.entries({ approval: require_approval, hidden, deferred, disabled: !enabled })
      .flatMap(([flag, isSet]) => (isSet ? flag : []))
      .join(','),
  description: (tool) => tool.description,
};

export function define(command: Command): void {
  const one = (name: string, description: string): Command =>
    command.command(name).description(description).argument('<name>', "the tool's name");

  asRole<{ select?: string }, []>(
    'admin',
    byDefault(command, 'list')
      .description('List tools')
      .option('--select <selector>', 'such as category:billing,!tool:refund')
      .addOption(limitOption()),
    ({ booth, flags, printList }) =>
      printList((page) => booth.tools.list({ select: flags.select, ...page }), COLUMNS),
  );

  asRole(
    'admin',
    one('show', 'Show a tool. With --json it is a file that `apply` takes.').alias('get'),
    async ({ booth, print }, name) => print(await booth.tools.get(name), fields),
  );

  asRole('admin', one('versions', "List a tool's versions"), ({ booth, printList }, name) =>
    printList((page) => booth.tools.versions(name, page), {
      ...COLUMNS,
      stored: (tool) => moment(tool.updated_at),
    }),
  );

  asRole<{ limit: number }, [string[]]>(
    'agent',
    command
      .command('search')
      .description('Search the catalog, as a model would')
      .argument('<words...>')
      .addOption(limitOption(10)),
    async ({ booth, flags, print }, words) => {
      const { data } = await booth.catalog.search({ q: words.join(' '), limit: flags.limit });
      print(data, (hits) =>
        table(hits, {
          name: (hit) => hit.name,
          score: (hit) => hit.score.toFixed(2),
          description: (hit) => hit.description,
        }),
      );
    },
  );

  asRole<{ select?: string; strict?: boolean }, [Format]>(
    'agent',
    command
      .command('catalog')
      .description("Print the tools in a provider's format")
      .addArgument(new Argument('<format>').choices(FORMATS))
      .option('--select <selector>', 'only these tools')
      .option('--strict', "for the provider's strict mode"),
    async ({ booth, flags: { select, strict }, print }, format) => {
      const { tools, warnings } = await booth.catalog.get({ format, select, strict });
      for (const warning of warnings) note(`warning: ${warning}`);
      print(tools, () => visibleJson(tools, 2));
    },
  );

  for (const [verb, enabled, description] of [
    ['enable', true, 'Let a disabled tool be called again'],
    ['disable', false, 'Stop a tool, and its held and queued calls'],
  ] as const) {
    asRole('admin', one(verb, description), async ({ booth, print }, name) => {
      const tool = await booth.tools.get(name);
      print(
        await booth.tools.put({ ...tool, enabled }, { ifMatch: tool.version }),
        () => `${name} is ${verb}d.`,
      );
    });
  }

  asRole(
    'admin',
    one('delete', 'Delete a tool. Its held and queued calls are denied.'),
    async ({ booth, print }, name) => {
      await booth.tools.delete(name);
      print({ deleted: name }, () => `${name} is deleted.`);
    },
  );
}
