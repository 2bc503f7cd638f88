// Replays stored calls under a draft policy, a page at a time, and reports what it would change.

import type { Caller } from '../../access/caller.js';
import type { Decision } from '../../contract/policy.js';
import type { Backtest, BacktestInput, Requirement } from '../../contract/policy-trials.js';
import type { Database, Statement } from '../../db/database.js';
import { fromColumn, parseStored } from '../../json/index.js';
import { redefinedMarks } from '../../policy/marks.js';
import { firstGroups } from '../../policy/timers.js';
import type { Ask } from '../../policy/verdict.js';
import { FairLimiter } from '../../runtime/fair-limiter.js';
import { firstIdAt } from '../../runtime/ids.js';
import type { MemoryAccount } from '../../runtime/memory.js';
import { TimeSlice } from '../../runtime/time-slice.js';
import { CLOCK_SKEW_MS } from '../read/list.js';
import { loadCall } from '../read/stored-call.js';
import { checkDraft } from './draft.js';
import { type Outcome, Replay, type Replayed } from './replay.js';
import type { Rulebook } from './rulebook.js';

const CALLS_PER_PAGE = 500;
const BYTES_PER_PAGE = 2 * 1024 * 1024;
const DEFAULT_LIMIT = 1000;

const SIZE = ['arguments', 'context', 'layers', 'facts', 'fact_notes', 'marks', 'asks']
  .map((column) => `coalesce(octet_length(${column}), 0)`)
  .join(' + ');

/** Oldest first, as budgets are spent. A page ends early once it is large: `octet_length` fetches no text. */
const READ_PAGE: Statement = {
  name: 'read_calls_to_replay',
  text: `
    SELECT * FROM (
      SELECT id, tenant_id, tool, tool_version, pins, arguments, context, layers, facts, fact_notes, marks, subject,
        key_id, user_id, session_id, session_mode, by_model, parent_id, NULL AS state, edited, asks, approval_status,
        status, sent, cached, created_at, finished_at, CASE WHEN erased_at IS NULL THEN decision END AS decision,
        sum(${SIZE}) OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
      FROM calls
      WHERE tenant_id = $1 AND id > $2 AND id < $3 AND created_at >= $4 AND created_at < $5 AND fact_of IS NULL
        AND ($6::text[] IS NULL OR user_id = ANY ($6))
      ORDER BY id LIMIT ${CALLS_PER_PAGE}
    ) page WHERE coalesce(bytes_before, 0) < ${BYTES_PER_PAGE} ORDER BY id`,
};

type Shift = Omit<Backtest['totals'][number], 'count'>;

interface BacktestParts {
  db: Database;
  rulebook: Rulebook;
  memory: MemoryAccount;
}

/** Each holds a page of calls, whose size is not known until it has been read. */
const backtests = new FairLimiter({ total: 6, perTenant: 2, leavesRoom: true });

export function backtest(
  parts: BacktestParts,
  caller: Caller,
  input: BacktestInput,
  signal: AbortSignal,
): Promise<Backtest> {
  return backtests.run(caller.tenant.id, () => replayAll(parts, caller, input, signal), signal);
}

async function replayAll(
  { db, rulebook, memory }: BacktestParts,
  caller: Caller,
  input: BacktestInput,
  signal: AbortSignal,
): Promise<Backtest> {
  const { tenant } = caller;
  const { limit = DEFAULT_LIMIT } = input;
  const [stored, draft] = [
    await rulebook.policy(tenant),
    await checkDraft(rulebook, tenant, input.policy, '/policy'),
  ];
  const drafted = new Replay(rulebook.under(draft), redefinedMarks(stored, draft));
  const current = new Replay(rulebook);
  const hasCounts = stored.budgets.length > 0;
  const result: Backtest = { evaluated: 0, changed: 0, unknown: 0, skipped: 0, totals: [], changes: [] };
  const totals = new Map<string, Backtest['totals'][number]>();
  const slice = new TimeSlice();
  const ofRequest = memory.reserved;

  for await (const page of pagesOf(db, caller, input)) {
    for (const row of page) {
      if (slice.isOver) await slice.next();
      signal.throwIfAborted();
      if (row.decision === null) {
        result.skipped++;
        continue;
      }
      memory.release(memory.reserved - ofRequest);
      const call = await loadCall(rulebook.catalog, tenant, row, memory);
      const recorded = recordedOutcome(row, parseStored<Decision>(row.decision));
      // Today's policy must see every call if it is to know how its budgets stood.
      const today = recorded && !hasCounts ? undefined : await current.judge(call);
      const [from, to] = [recorded ?? today, await drafted.judge(call)];
      if (!from || !to) {
        result.unknown++;
        continue;
      }
      result.evaluated++;
      const shift = shiftBetween(from, to);
      if (!shift) continue;
      result.changed++;
      const kind = JSON.stringify(shift);
      totals.set(kind, { ...shift, count: (totals.get(kind)?.count ?? 0) + 1 });
      result.changes.push({ call_id: row.id, tool: row.tool, ...shift, reason: to.decision.reason });
    }
    result.changes.splice(0, result.changes.length - limit);
  }
  result.changes.reverse();
  return { ...result, totals: [...totals.values()].sort((a, b) => b.count - a.count) };
}

async function* pagesOf(db: Database, caller: Caller, input: BacktestInput): AsyncIterable<Replayed[]> {
  const since = new Date(input.since ?? 0);
  const before = new Date(input.before ?? Date.now() + CLOCK_SKEW_MS);
  const newest = firstIdAt('call', before.getTime() + CLOCK_SKEW_MS);
  for (let above = firstIdAt('call', since.getTime() - CLOCK_SKEW_MS); ; ) {
    const values = [caller.tenant.id, above, newest, since, before, caller.userIds];
    const page = await db.run<Replayed>(READ_PAGE, values);
    const last = page.at(-1);
    if (!last) return;
    yield page;
    above = last.id;
  }
}

/**
 * What the rules said at the time. It is not on record where a grant, an edit or something like a revoked key had
 * the last word, and today's policy then stands in for it. So it does where a budget decided, since the replay's
 * counts start later than the real ones did.
 */
function recordedOutcome(row: Replayed, decision: Decision): Outcome | undefined {
  const { effect, source, rule } = decision;
  const asks = fromColumn<Ask[]>(row.asks) ?? [];
  const byBudget = source === 'budget' || asks.some((ask) => ask.decision.source === 'budget');
  const isOverruled = row.edited || source === 'grant' || byBudget || (effect === 'deny' && rule === null);
  return isOverruled ? undefined : { decision, asks };
}

function shiftBetween(from: Outcome, to: Outcome): Shift | undefined {
  const { effect, source, rule } = to.decision;
  const shift = { from: from.decision.effect, to: effect, source, rule };
  if (shift.from !== shift.to) return shift;
  if (effect !== 'ask') return undefined;
  const approval = { from: requiredBy(from.asks), to: requiredBy(to.asks) };
  return JSON.stringify(approval.from) === JSON.stringify(approval.to) ? undefined : { ...shift, approval };
}

/** What reviewers must do to meet these asks, without those that meeting another one meets too. */
function requiredBy(asks: Ask[]): Requirement[] {
  const texts = asks.map((ask) =>
    JSON.stringify({ quorum: ask.quorum, groups: firstGroups(ask).sort(), by: ask.by }),
  );
  const all = [...new Set(texts)].sort().map((text) => parseStored<Requirement>(text));
  const meets = (one: Requirement, other: Requirement): boolean =>
    one.by === other.by &&
    one.quorum >= other.quorum &&
    (other.groups.length === 0 ||
      (one.groups.length > 0 && one.groups.every((group) => other.groups.includes(group))));
  return all.filter((other) => !all.some((one) => one !== other && meets(one, other)));
}
