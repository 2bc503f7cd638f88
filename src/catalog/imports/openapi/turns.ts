import { Problem } from '../../../contract/problem.js';

const MAX_WAITING_PER_TENANT = 16;

/** Runs one piece of work at a time. A tenant has at most one in the line, so tenants take turns. */
export class Turns {
  private line: Promise<unknown> = Promise.resolve();
  private readonly tenants = new Map<string, { last: Promise<unknown>; waiting: number }>();

  async take<Value>(tenantId: string, work: () => Promise<Value>): Promise<Value> {
    const own = this.tenants.get(tenantId) ?? { last: Promise.resolve(), waiting: 0 };
    if (own.waiting >= MAX_WAITING_PER_TENANT) {
      throw new Problem('limit_reached', `${own.waiting} imports are under way. Wait for one to finish.`, {
        retryAfter: 5,
      });
    }
    const turn = own.last.then(() => this.join(work));
    own.last = turn.catch(() => {});
    own.waiting++;
    this.tenants.set(tenantId, own);
    try {
      return await turn;
    } finally {
      if (--own.waiting === 0) this.tenants.delete(tenantId);
    }
  }

  private join<Value>(work: () => Promise<Value>): Promise<Value> {
    const turn = this.line.then(work);
    this.line = turn.catch(() => {});
    return turn;
  }
}
