import type { Command } from 'commander';
import type { Policy, PolicyInput } from '../contract/policy.js';
import type { Backtest, Explanation } from '../contract/policy-trials.js';
import { isJsonObject } from '../json/index.js';
import { ApiError } from '../sdk/http/errors.js';
import { readDocuments } from './apply/documents.js';
import { Faults } from './apply/faults.js';
import { type CallFlags, readCall, takingCall } from './client/call-input.js';
import { asRole, byDefault, EXIT } from './client/command.js';
import { counted, fields, table } from './client/layout.js';
import { limitOption, time } from './client/options.js';
import { describeDecision } from './client/show-call.js';

interface BacktestFlags {
  since?: string;
  before?: string;
  limit: number;
  exitCode?: boolean;
}

export function define(command: Command): void {
  asRole<unknown, []>(
    'admin',
    byDefault(command, 'show').description(
      'Show the policy. With --json it is a file that `apply` takes, as policy.json.',
    ),
    async ({ booth, print }) => print(await booth.policy.get(), showPolicy),
  );

  asRole<CallFlags & { key?: string }, [string, string[]]>(
    'agent',
    takingCall(command.command('explain'))
      .description('Show what each layer says about a call. Nothing runs.')
      .option('--key <id>', 'for an admin: as if this key made it'),
    async ({ booth, flags, print }, tool, words) =>
      print(
        await booth.policy.explain({ ...(await readCall(tool, words, flags)), key_id: flags.key }),
        showExplanation,
      ),
  );

  asRole<BacktestFlags>(
    'admin',
    command
      .command('backtest')
      .description('Replay stored calls under a draft policy')
      .argument('<file>', 'the draft, as YAML or JSON')
      .option('--since <time>', 'a time, a date, or a duration such as 7d', time)
      .option('--before <time>', 'likewise', time)
      .option('--exit-code', 'exit with 2 if any decision would change')
      .addOption(limitOption(50)),
    async ({ booth, flags: { since, before, limit, exitCode }, print }, file) => {
      const [draft, ...others] = await readDocuments(file);
      if (!draft || !isJsonObject(draft.value) || others.length > 0)
        throw new Error(`${file} must hold one policy.`);
      const { kind: _kind, ...policy } = draft.value;
      const backtest = await booth.policy
        .backtest({ policy: policy as PolicyInput, since, before, limit })
        .catch((error: unknown) => {
          const inDraft =
            error instanceof ApiError
              ? error.errors.filter(({ pointer }) => pointer.startsWith('/policy'))
              : [];
          if (inDraft.length === 0) throw error;
          throw new Faults(
            inDraft.map(({ pointer, detail }) => draft.fault(pointer.slice('/policy'.length), detail)),
          );
        });
      print(backtest, showBacktest);
      if (exitCode && backtest.changed > 0) process.exitCode = EXIT.negative;
    },
  );
}

function showPolicy({ version, preset, approval, ask_above_usd, rules, budgets }: Policy): string {
  const { quorum, groups, expires_in, allow_self } = approval;
  const parts = rules.map(({ name, effect, tools, when, reason, approval: terms }) =>
    fields({
      Rule: name,
      Effect: effect,
      Tools: Array.isArray(tools) ? tools.join(', ') || 'none' : 'all',
      When: when,
      Reason: reason,
      Approval: terms,
    }),
  );
  const whole = fields({
    Version: version,
    Preset: preset,
    Approval: `quorum ${quorum}${groups.length > 0 ? ` of ${groups.join(', ')}` : ''}, within ${expires_in} s${allow_self ? ', also by whoever asked' : ''}`,
    'Ask above': `${ask_above_usd} USD`,
    Budgets: budgets.length > 0 ? budgets : null,
  });
  return [whole, ...parts].join('\n\n');
}

function showExplanation({ decision, arguments: seen, layers, asks, budgets }: Explanation): string {
  const verdict = fields({
    Decision: describeDecision(decision),
    Arguments: seen,
    Needs: asks
      .map(
        ({ quorum, groups }) =>
          counted(quorum, 'approval') + (groups.length > 0 ? ` from ${groups.join(', ')}` : ''),
      )
      .join('\n'),
    Budgets: budgets
      .map(({ description, has_room }) => `${description}: ${has_room ? 'has room' : 'spent'}`)
      .join('\n'),
  });
  const columns = table(layers, {
    source: (layer) => layer.source,
    effect: (layer) => layer.effect,
    rule: (layer) => layer.rule,
    reason: (layer) => layer.reason,
  });
  return `${verdict}\n\n${columns}`;
}

function showBacktest({ evaluated, changed, skipped, totals, changes }: Backtest): string {
  const summary = `${changed} of ${counted(evaluated, 'call')} would be decided differently${skipped > 0 ? `; ${skipped} could not be replayed` : ''}.`;
  if (changed === 0) return summary;
  const shift = {
    from: ({ from }: Backtest['totals' | 'changes'][number]) => from,
    to: ({ to }: Backtest['totals' | 'changes'][number]) => to,
    by: ({ rule, source }: Backtest['totals' | 'changes'][number]) => rule ?? source,
  };
  return [
    table(changes, { call: (change) => change.call_id, tool: (change) => change.tool, ...shift }),
    table(totals, { calls: (total) => total.count, ...shift }),
    summary,
  ].join('\n\n');
}
