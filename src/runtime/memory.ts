// One budget for the payloads that a process holds: bodies, replies and stored values. Each request and each step
// of a call has an account, and reserves room in it before it reads.
import { getHeapStatistics } from 'node:v8';
import { Clock } from './clock.js';

/** What one byte of a payload may grow to in memory. Reserve its length times one of these. */
export const WEIGHT = {
  /** A single `’` makes V8 store a whole string at two bytes a character, and about three copies are alive at once. */
  text: 6,
  /** JSON that is parsed into values. The three bytes of `{},` become an object and a pointer to it. */
  values: 24,
  /** Text that is on its way to a socket: itself, and its bytes. */
  written: 3,
} as const;

/** Whose work something is: a tenant's id, or an account, whose clock then stands still while the work waits. */
export type Owner = string | MemoryAccount;

export function tenantOf(owner: Owner): string {
  return typeof owner === 'string' ? owner : owner.tenantId;
}

/** Waits for something that tenants share, on this owner's behalf. */
export function waitAs<Result>(owner: Owner, wait: (tenantId: string) => Promise<Result>): Promise<Result> {
  return typeof owner === 'string' ? wait(owner) : owner.clock.stoppedFor(wait(owner.tenantId));
}

/** For work that no tenant asked for. */
export const NO_TENANT = '';

/** How an account gives up. One without it waits for as long as it takes, as a step of a call must. */
export interface Patience {
  ms: number;
  refusal(): Error;
}

/** The rest of the heap is for caches, code and garbage. */
const PART_OF_HEAP = 0.4;
/** These three are parts of the budget. A tenant is quiet while it holds no more than the first. */
const QUIET = 1 / 32;
const KEPT_FOR_QUIET = 1 / 8;
/** No account counts for more, so that the largest payload that the limits allow fits in any heap. */
const LARGEST_ACCOUNT = 1 / 3;
/** An account up to this size does not queue behind larger ones. */
const SMALL_BYTES = 2 * 1024 * 1024;
/** A request may wait for this much room while it holds the payload already. */
const HELD_WHILE_WAITING_BYTES = 256 * 1024;
const MAX_OVERDRAFTS = 4;

const GRANTED = Promise.resolve();

interface Share {
  held: number;
  /** Oldest account first, so that work that has begun is finished before more begins. */
  waiting: Waiter[];
}

interface Waiter {
  account: MemoryAccount;
  bytes: number;
  settle(error?: Error): void;
}

/**
 * A tenant gets more only while as much stays free as it already holds, beside a part that is kept for quiet
 * tenants. So one tenant alone gets under half, and busy tenants tend towards equal shares.
 *
 * Accounts that hold some memory and wait for more could wait for each other for ever. So could a step whose tenant's
 * share is held by the very requests that await its result. Therefore one step of a tenant at a time may overdraw.
 */
export class MemoryBudget {
  private used = 0;
  private opened = 0;
  private readonly shares = new Map<string, Share>();
  /** The shares that have waiters, in the order in which they are served. */
  private readonly queued = new Set<Share>();
  /** By tenant, the account whose further reservations are not counted. */
  private readonly overdrafts = new Map<string, MemoryAccount>();

  constructor(readonly capacity: number) {}

  get usedBytes(): number {
    return this.used;
  }

  /** How many reservations are waiting for room. */
  get waits(): number {
    return [...this.queued].reduce((sum, { waiting }) => sum + waiting.length, 0);
  }

  /** Whoever opens an account must close it. */
  open(tenantId: string, patience?: Patience): MemoryAccount {
    return new MemoryAccount(this, tenantId, this.opened++, patience);
  }

  /** Runs `work` with an account of its own. */
  async withAccount<Result>(
    tenantId: string,
    work: (account: MemoryAccount) => Promise<Result>,
    patience?: Patience,
  ): Promise<Result> {
    const account = this.open(tenantId, patience);
    try {
      return await work(account);
    } finally {
      account.close();
    }
  }

  /** For `MemoryAccount`, as are the next three. */
  grantAtOnce(account: MemoryAccount, bytes: number): boolean {
    const share = this.shares.get(account.tenantId);
    const isSmall = account.reserved + bytes <= SMALL_BYTES;
    const mustQueue = !isSmall && share?.waiting.length && this.costOf(account, bytes) > 0;
    // Small payloads have some room left when large ones have filled their tenant's share.
    if (mustQueue || !this.fits(account, bytes, isSmall ? 0.5 : 1)) return false;
    this.count(account, bytes);
    return true;
  }

  grantLater(account: MemoryAccount, bytes: number): Promise<void> {
    const share = this.shareOf(account);
    const { patience } = account;
    return new Promise((resolve, reject) => {
      const settle = (error?: Error): void => {
        clearTimeout(timer);
        share.waiting.splice(share.waiting.indexOf(waiter), 1);
        this.queued.delete(share);
        if (share.waiting.length > 0) this.queued.add(share);
        this.count(account, error ? 0 : bytes);
        if (error) reject(error);
        else resolve();
      };
      const giveUp = (): void => {
        settle(patience?.refusal());
        this.serveWaiting();
      };
      const timer = patience && setTimeout(giveUp, patience.ms);
      const waiter: Waiter = { account, bytes, settle };
      const place = share.waiting.findLastIndex((other) => other.account.order <= account.order) + 1;
      share.waiting.splice(place, 0, waiter);
      this.queued.add(share);
      this.serveWaiting();
    });
  }

  move(from: MemoryAccount, to: MemoryAccount, bytes: number): void {
    this.count(to, bytes);
    this.count(from, -bytes);
  }

  takeBack(account: MemoryAccount, bytes: number): void {
    if (account.isClosed && this.queued.size + this.overdrafts.size > 0) {
      const waiting = this.shares.get(account.tenantId)?.waiting ?? [];
      for (const waiter of waiting.filter((one) => one.account === account)) waiter.settle(closedError());
      if (this.overdrafts.get(account.tenantId) === account) this.overdrafts.delete(account.tenantId);
    }
    if (bytes > 0) this.count(account, -bytes);
    this.serveWaiting();
  }

  private serveWaiting(): void {
    // A share that is served moves to the back of the set, where this loop meets it again.
    for (const share of this.queued) this.nextToServe(share)?.settle();
  }

  private nextToServe({ held, waiting }: Share): Waiter | undefined {
    const [first] = waiting as [Waiter];
    // If only waiters hold the tenant's share, none of it will come free, so it is not held against the first.
    const heldByOthers = waiting.reduce((rest, { account }) => rest - account.counted, held);
    if (this.fits(first.account, first.bytes, heldByOthers > QUIET * this.capacity ? 1 : 0)) return first;

    const { tenantId } = first.account;
    const overdrawn = this.overdrafts.get(tenantId);
    if (overdrawn) return waiting.find(({ account }) => account === overdrawn);
    const step = waiting.find(({ account }) => !account.patience);
    if (!step || this.overdrafts.size >= MAX_OVERDRAFTS) return undefined;
    this.overdrafts.set(tenantId, step.account);
    return step;
  }

  /** For each byte that the tenant holds, `freePerHeld` bytes must stay free. */
  private fits(account: MemoryAccount, bytes: number, freePerHeld: number): boolean {
    const cost = this.costOf(account, bytes);
    const held = this.shares.get(account.tenantId)?.held ?? 0;
    const isQuiet = held + cost <= QUIET * this.capacity;
    const mustStayFree = isQuiet ? 0 : KEPT_FOR_QUIET * this.capacity + freePerHeld * held;
    return cost === 0 || this.capacity - this.used - cost >= mustStayFree;
  }

  /** By how much a change in what an account has reserved changes what it counts for. */
  private costOf(account: MemoryAccount, bytes: number): number {
    const isOverdrawn = this.overdrafts.get(account.tenantId) === account;
    const most = isOverdrawn ? account.counted : Math.floor(LARGEST_ACCOUNT * this.capacity);
    return Math.min(account.reserved + bytes, most) - account.counted;
  }

  private count(account: MemoryAccount, bytes: number): void {
    const share = this.shareOf(account);
    const cost = this.costOf(account, bytes);
    account.reserved += bytes;
    account.counted += cost;
    share.held += cost;
    this.used += cost;
    if (share.held === 0 && share.waiting.length === 0) this.shares.delete(account.tenantId);
  }

  private shareOf({ tenantId }: MemoryAccount): Share {
    let share = this.shares.get(tenantId);
    if (!share) {
      share = { held: 0, waiting: [] };
      this.shares.set(tenantId, share);
    }
    return share;
  }
}

/** What one request or step holds of the budget. Amounts are whole numbers of bytes, already weighted. */
export class MemoryAccount {
  readonly clock = new Clock();
  reserved = 0;
  /** The part of `reserved` that the budget counts. */
  counted = 0;
  isClosed = false;

  constructor(
    private readonly budget: MemoryBudget,
    readonly tenantId: string,
    readonly order: number,
    readonly patience: Patience | undefined,
  ) {}

  /** Waits until there is room. It rejects when its patience runs out, or when the account is closed. */
  reserve(bytes: number): Promise<void> {
    if (this.tryReserve(bytes)) return GRANTED;
    if (this.isClosed) return Promise.reject(closedError());
    return this.clock.stoppedFor(this.budget.grantLater(this, bytes));
  }

  /** For what is in memory already, and would stay there during a wait. So a request for much is refused at once. */
  async reserveHeld(bytes: number): Promise<void> {
    if (!this.patience || bytes <= HELD_WHILE_WAITING_BYTES) return this.reserve(bytes);
    if (!this.tryReserve(bytes)) throw this.patience.refusal();
  }

  tryReserve(bytes: number): boolean {
    return !this.isClosed && this.budget.grantAtOnce(this, bytes);
  }

  /** Passes room on together with the payload that is in it, to an account of the same tenant. */
  handOver(to: MemoryAccount, bytes: number): void {
    this.budget.move(this, to, Math.min(bytes, this.reserved));
  }

  /** Gives back early what is no longer needed. */
  release(bytes: number): void {
    this.budget.takeBack(this, Math.min(bytes, this.reserved));
  }

  close(): void {
    this.isClosed = true;
    this.release(this.reserved);
  }
}

function closedError(): Error {
  return new DOMException('The work that asked for this memory is over.', 'AbortError');
}

/** The heap belongs to the process, so there is one budget, whatever roles the process has. */
export const memoryBudget = new MemoryBudget(PART_OF_HEAP * getHeapStatistics().heap_size_limit);
