import type { Logger } from 'pino';
import { callError } from '../../contract/call-error.js';
import { isFinal, OPEN_STATUSES } from '../../contract/statuses.js';
import type { Database } from '../../db/database.js';
import { groupCommit } from '../../db/group-commit.js';
import { ROWS_PER_PART } from '../../db/in-parts.js';
import { SYSTEM } from '../../tenants/events.js';
import type { Budgets } from '../budgets.js';
import type { CallRow } from '../call-row.js';
import type { Dispatcher } from '../dispatch/dispatcher.js';
import type { CallReader } from '../read/reader.js';
import { withCall } from '../read/reader.js';
import { claimsTopic, type Wakeups } from '../read/wakeups.js';
import { finishBatches } from '../transitions/batches.js';
import { STOP, WRAP_UP } from '../transitions/endings.js';
import { RESUME } from '../transitions/running.js';
import type { Transitions } from '../transitions/transition.js';
import { type Move, type MovedCall, runTransition, type Transition } from '../transitions/transition.js';
import { cancellation } from './cancel.js';

const SLOW_MS = 1000;

// The rescuer resumes any that are left over.
const FIND_AWAITING = {
  name: 'find_awaiting_calls',
  text: `SELECT id, tenant_id, awaits FROM calls WHERE awaits <> '{}' AND awaits && $1::text[] LIMIT ${ROWS_PER_PART}`,
};

type Watcher = Pick<CallRow, 'id' | 'tenant_id' | 'awaits'>;

export interface LifecycleParts {
  db: Database;
  log: Logger;
  transitions: Transitions;
  reader: CallReader;
  dispatcher: Dispatcher;
  wakeups: Wakeups;
  budgets: Budgets;
  /** Hears of each call that this process brings to a final status. */
  onEnded(call: CallRow): void;
  /** Stops the outside work of a call that has ended with no result. */
  abandon(call: CallRow): void;
}

/** Moves stored calls from one status to the next, and does all that must follow once that has committed. */
export class Lifecycle {
  private readonly watchersOf: (id: string) => Promise<Watcher[]>;

  constructor(private readonly parts: LifecycleParts) {
    this.watchersOf = groupCommit(async (ids: string[]) => {
      const watchers = await parts.db.run<Watcher>(FIND_AWAITING, [ids]);
      return ids.map((id) => watchers.filter(({ awaits }) => awaits.includes(id)));
    });
  }

  /** Applies a transition and announces it. It gives `undefined` if the guard refused. */
  async move<Input extends Move>(
    transition: Transition<Input>,
    input: Input,
  ): Promise<MovedCall | undefined> {
    const moved = await this.parts.transitions.apply(transition, input);
    if (moved) await this.announce(moved);
    return moved;
  }

  /** Like `move`, for a caller who has the call and a transition that returns only what it changed. */
  async moveKnown<Input extends Move>(
    call: CallRow,
    transition: Transition<Input>,
    input: Input,
  ): Promise<MovedCall | undefined> {
    const changes = await this.parts.transitions.apply(transition, input);
    if (!changes) return undefined;
    const moved = Object.assign({ ...call }, changes);
    await this.announce(moved);
    return moved;
  }

  /** Wakes those who wait, refills the window, and ties up a final call's loose ends. It never throws. */
  async announce(call: MovedCall): Promise<void> {
    const { wakeups, dispatcher, log } = this.parts;
    if (isFinal(call.status)) this.parts.onEnded(call);
    if (call.backlog && call.status !== 'running') dispatcher.topUp(call.tenant_id);
    if (call.answerer === 'caller' || call.answerer === 'runner') {
      const offered =
        call.status === 'awaiting_result' ? call.claim_token === null : call.max_concurrency !== null;
      if (offered) wakeups.publish(claimsTopic(call.tenant_id, call.runner ?? call.subject));
    }
    if (isFinal(call.status) && call.due_at !== null) {
      await this.wrapUp(call).catch((error) => {
        log.warn({ call: call.id, reason: error.message }, 'a call is left to the sweep to wrap up');
      });
    }
    if (call.state !== null && isFinal(call.status) && call.status !== 'completed') this.parts.abandon(call);
    // If this fails, the sweep resumes them.
    if (mayBeWatched(call)) await this.resumeWatchers(call).catch(() => {});
    wakeups.publish(call.id, call);
    if (call.batch_id !== null) wakeups.publish(call.batch_id, call);
  }

  /** Every step may be done twice, by this process and by the sweep. Only the last one marks them done. */
  async wrapUp(call: CallRow): Promise<void> {
    const { transitions, budgets } = this.parts;
    if (call.has_children) await this.cancelChildren(call);
    // A process of release 0.1.0 leaves this to be done. Today's transitions finish the batch themselves.
    if (call.batch_id !== null) await finishBatches(this.parts.db, [call.batch_id]);
    if (call.spawned_by !== null) await this.resumeWatchers(call);
    else if (call.parent_id !== null) await this.resume({ id: call.parent_id, tenant_id: call.tenant_id });
    const done = { id: call.id, tenant_id: call.tenant_id, actor: SYSTEM };
    const { charges } = call;
    if (charges === null || call.sent) {
      await transitions.apply(WRAP_UP, done);
      return;
    }
    // Only whoever clears the mark gives the budget back, so it is given back once.
    await budgets.transaction(call.tenant_id, async (runner) => {
      const [cleared] = await runTransition(runner, WRAP_UP, [done]);
      if (cleared) await budgets.release(runner, call.tenant_id, charges);
    });
  }

  /** Its state may be large, so the call is not read: those who wait for it read what they need. */
  async resume({ id, tenant_id }: Pick<Move, 'id' | 'tenant_id'>): Promise<void> {
    const { transitions, dispatcher, wakeups } = this.parts;
    const resumed = await transitions.apply(RESUME, { id, tenant_id, actor: SYSTEM });
    if (!resumed) return;
    dispatcher.topUp(tenant_id);
    wakeups.publish(id);
    if (resumed.batch_id !== null) wakeups.publish(resumed.batch_id);
  }

  private async resumeWatchers(call: CallRow): Promise<void> {
    for (const waiter of await this.watchersOf(call.id)) await this.resume(waiter);
  }

  private async cancelChildren(parent: CallRow): Promise<void> {
    const where = { tenant_id: parent.tenant_id, parent_id: parent.id, status: { in: [...OPEN_STATUSES] } };
    const error = callError('dependency', 'The call was cancelled, because the call that made it has ended.');
    const children = await this.parts.db.prisma.call.findMany({
      where,
      select: { id: true, tenant_id: true },
    });
    const stop = async (child: CallRow): Promise<CallRow | undefined> =>
      isFinal(child.status) ? child : this.move(STOP, cancellation(child, SYSTEM, error));
    const stopped = await Promise.all(children.map((child) => withCall(this.parts.reader, child, stop)));
    if (stopped.includes(undefined)) await this.cancelChildren(parent);
  }
}

/** `call_status` can wait for any call, but only a held or slow one is worth a look-up. The sweep covers the rest. */
function mayBeWatched({ approval_status, created_at, started_at, finished_at }: CallRow): boolean {
  if (finished_at === null) return false;
  return approval_status !== null || finished_at.getTime() - (started_at ?? created_at).getTime() > SLOW_MS;
}
