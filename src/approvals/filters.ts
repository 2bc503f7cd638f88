// Which approvals a list holds. Asks and votes are JSON text, so the database narrows by their text, and `matches` decides.
import { type Caller, isEndUser, visibleTo } from '../access/caller.js';
import { forbidden } from '../access/rights.js';
import type { CallRow } from '../calls/call-row.js';
import { createdBetween } from '../calls/read/list.js';
import type { ApprovalSearch } from '../contract/approval-list.js';
import type { ApprovalStatus } from '../contract/approvals.js';
import { invalidField } from '../contract/problem.js';
import type { Database, Rows } from '../db/database.js';
import type { Ask } from '../policy/verdict.js';
import { asksOf, ballotsOf, canDecide, type Decidable } from './show.js';
import { Voter } from './voters.js';

type Where = Rows.Prisma.ListedCallWhereInput;
export type Listed = Decidable & Pick<CallRow, 'id' | 'approval_status'>;

export const LISTED = {
  id: true,
  status: true,
  approval_status: true,
  subject: true,
  user_id: true,
  asks: true,
  votes: true,
  approval_expires_at: true,
  paused_at: true,
};

/** Prisma hands the text to LIKE as it is. */
function containing(text: string): { contains: string } {
  return { contains: text.replace(/[\\%_]/g, '\\$&') };
}

/** The only lists in an ask are of groups, so a string that stands as an item is a group's name. */
function asking(group: string): Where {
  const item = JSON.stringify(group);
  const places = [`[${item}]`, `[${item},`, `,${item},`, `,${item}]`];
  // Most rows lack the name altogether, and are passed over after one search and not four.
  return { AND: [{ asks: containing(item) }, { OR: places.map((text) => ({ asks: containing(text) })) }] };
}

function statusesOf({
  status,
  order,
  can_decide,
  decided_by,
  q,
}: ApprovalSearch): ApprovalStatus[] | undefined {
  if (status?.some((one) => one !== 'pending')) {
    if (order === 'expiring')
      throw invalidField('/order', 'Only pending approvals can be listed by their expiry.');
    if (q !== undefined) throw invalidField('/q', 'Only pending approvals can be searched.');
  }
  if (order === 'expiring' || q !== undefined || (can_decide && !status)) return ['pending'];
  return status ?? (decided_by === undefined ? undefined : ['approved', 'rejected']);
}

function wasDecidedBy(call: Listed, subject: string): boolean {
  const deciding =
    call.approval_status === 'approved' ? 'approve' : call.approval_status === 'rejected' && 'reject';
  return ballotsOf(call).some((ballot) => ballot.subject === subject && ballot.decision === deciding);
}

export class ApprovalFilter {
  private readonly statuses: ApprovalStatus[] | undefined;

  constructor(
    private readonly caller: Caller,
    private readonly query: ApprovalSearch,
    private readonly allowSelf: boolean,
  ) {
    if (isEndUser(caller) && (query.q ?? query.group ?? query.decided_by) !== undefined)
      throw forbidden("A user's token cannot search by q, group or decided_by.");
    this.statuses = statusesOf(query);
  }

  get tenantId(): string {
    return this.caller.tenant.id;
  }

  /** All that `matches`, and perhaps more. */
  get where(): Where {
    return { AND: [this.chosen, this.query.can_decide ? this.mayBeMine : {}] };
  }

  /** Whether all that `where` chooses `matches`. */
  get isExact(): boolean {
    const { can_decide, decided_by, group } = this.query;
    return can_decide === undefined && decided_by === undefined && group === undefined;
  }

  matches(call: Listed): boolean {
    const { can_decide, decided_by } = this.query;
    return (
      (can_decide === undefined || canDecide(this.caller, call, this.allowSelf) === can_decide) &&
      this.asksGroup(call) &&
      (decided_by === undefined || wasDecidedBy(call, decided_by))
    );
  }

  /** Only pending ones are counted: their number is bounded, and that of the others is not. */
  async total({ prisma: { listedCall } }: Database): Promise<number | undefined> {
    const { can_decide, decided_by, group } = this.query;
    if (!this.statuses?.length || this.statuses.some((status) => status !== 'pending')) return undefined;
    if (decided_by !== undefined) return 0;
    if (can_decide === undefined && group === undefined) return listedCall.count({ where: this.chosen });

    // Most calls share their asks and have no votes, so each kind is judged once.
    const count = async (
      where: Where,
      fits: (kind: Pick<CallRow, 'asks' | 'votes'>) => boolean,
    ): Promise<number> => {
      const kinds = await listedCall.groupBy({
        by: ['asks', 'votes'],
        where: { AND: [this.chosen, where] },
        _count: true,
      });
      return kinds.reduce((sum, kind) => (this.asksGroup(kind) && fits(kind) ? sum + kind._count : sum), 0);
    };
    if (can_decide === undefined) return count({}, () => true);
    const { subject } = this.caller;
    const needing = (whose: Where, asker: string): Promise<number> => {
      const voter = new Voter(this.caller, { subject: asker, user_id: null }, this.allowSelf);
      return count({ AND: [this.mayBeMine, whose] }, (kind) => voter.isNeeded(asksOf(kind), ballotsOf(kind)));
    };
    const [own, others] = await Promise.all([
      needing({ OR: [{ subject }, { user_id: subject }] }, subject),
      needing(this.isOthers, ''),
    ]);
    const mine = own + others;
    return can_decide ? mine : (await count({}, () => true)) - mine;
  }

  private asksGroup(call: Pick<CallRow, 'asks'>): boolean {
    const { group } = this.query;
    const names = ({ groups, escalatedTo = [] }: Ask): string[] => [...groups, ...escalatedTo];
    return group === undefined || asksOf(call).flatMap(names).includes(group);
  }

  private get chosen(): Where {
    const { statuses, caller } = this;
    const { tool, user_id, session_id, since, before, group, q } = this.query;
    const searched = ['tool', 'user_id', 'subject', 'reason', 'arguments'];
    return {
      approval_status: statuses?.length === 1 ? statuses[0] : { in: statuses, not: null },
      AND: [
        visibleTo(caller),
        { tool, user_id, session_id },
        createdBetween(since, before),
        group === undefined ? {} : asking(group),
        isEndUser(caller) ? { asks: containing('"by":"user"') } : {},
        q === undefined
          ? {}
          : { OR: searched.map((column) => ({ [column]: { ...containing(q), mode: 'insensitive' } })) },
      ],
    };
  }

  private get isOthers(): Where {
    const { subject } = this.caller;
    return { subject: { not: subject }, OR: [{ user_id: null }, { user_id: { not: subject } }] };
  }

  private get mayBeMine(): Where {
    const mayBeOwn = this.allowSelf || isEndUser(this.caller);
    return {
      status: 'pending_approval',
      due_at: { gt: new Date() },
      AND: [
        mayBeOwn ? {} : { OR: [this.isOthers, { asks: containing('"allowSelf":true') }] },
        { OR: [{ asks: containing('"groups":[]') }, ...this.caller.groups.map(asking)] },
      ],
    };
  }
}
