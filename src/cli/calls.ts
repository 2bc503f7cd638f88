import type { Command } from 'commander';
import type { Answer, CallStatus } from '../contract/calls.js';
import { asRole, byDefault } from './client/command.js';
import { readJson } from './client/input.js';
import { moment } from './client/layout.js';
import { duration, limitOption, list, time } from './client/options.js';
import { exitCodeOf, showCall } from './client/show-call.js';

interface ListFlags {
  status?: CallStatus[];
  tool?: string;
  session?: string;
  batch?: string;
  parent?: string;
  factOf?: string;
  watched?: string;
  user?: string;
  since?: string;
  before?: string;
}

export function define(command: Command): void {
  const one = (name: string, description: string): Command =>
    command.command(name).description(description).argument('<id>', "the call's id");

  asRole<ListFlags, []>(
    'admin',
    byDefault(command, 'list')
      .description('List calls, newest first')
      .option('--status <statuses>', 'such as failed,outcome_unknown', list)
      .option('--tool <name>', 'only calls of this tool')
      .option('--session <id>', 'only calls in this session')
      .option('--batch <id>', "only the calls of this batch, which is a model's turn")
      .option('--parent <id>', "only this call's children")
      .option('--fact-of <id>', "only the look-ups of this call's facts")
      .option('--watched <rule>', 'only calls on which this watching rule would have had a say')
      .option('--user <id>', 'only calls for this end user')
      .option('--since <time>', 'a time, a date, or a duration such as 2h', time)
      .option('--before <time>', 'likewise', time)
      .addOption(limitOption(50)),
    ({
      booth,
      flags: { status, tool, session, batch, parent, factOf, watched, user, since, before },
      printList,
    }) => {
      const filters = {
        status,
        tool,
        session_id: session,
        batch_id: batch,
        parent_id: parent,
        fact_of: factOf,
        watched,
        user_id: user,
        since,
        before,
      };
      return printList((page) => booth.calls.list({ ...filters, ...page }), {
        id: (call) => call.id,
        status: (call) => call.status,
        tool: (call) => call.tool,
        subject: (call) => call.subject,
        created: (call) => moment(call.created_at),
        arguments: (call) => call.arguments,
      });
    },
  );

  asRole('admin', one('show', 'Show a call').alias('get'), async ({ booth, print }, id) =>
    print(await booth.calls.get(id), showCall),
  );

  asRole('admin', one('events', "Show a call's timeline"), ({ booth, printList }, id) =>
    printList((page) => booth.calls.events(id, page), {
      time: (event) => event.timestamp,
      event: (event) => event.type,
      actor: (event) => event.actor,
    }),
  );

  asRole<{ wait?: number }>(
    'admin',
    one('wait', 'Wait for a call to end. Exits as `toolbooth call` does.').option(
      '--wait <duration>',
      'wait no longer than this',
      duration,
    ),
    async ({ booth, flags, print }, id) => {
      // A wait outlasts an absent server, so find out first that there is one.
      await booth.calls.get(id);
      const call = await booth.calls.wait(id, { timeout: flags.wait });
      print(call, showCall);
      process.exitCode = exitCodeOf(call);
    },
  );

  asRole('admin', one('cancel', 'Cancel a call and its children'), async ({ booth, print }, id) =>
    print(await booth.calls.cancel(id), showCall),
  );

  for (const [verb, role, description] of [
    ['answer', 'agent', 'Answer a call that awaits its result'],
    ['resolve', 'reviewer', 'Settle a call whose outcome is unknown'],
  ] as const) {
    asRole<{ error?: string }, [string, string | undefined]>(
      role,
      one(verb, description)
        .argument('[result]', 'JSON, @FILE, or - for standard input')
        .option('--error <message>', 'it failed, for this reason'),
      async ({ booth, flags, print }, id, result) =>
        print(await booth.calls[verb](id, await readAnswer(result, flags.error)), showCall),
    );
  }
}

async function readAnswer(result: string | undefined, message: string | undefined): Promise<Answer> {
  if (result !== undefined && message === undefined) return { result: await readJson(result, 'The result') };
  if (result === undefined && message !== undefined) return { error: { message } };
  throw new Error('Give either a result or --error.');
}
