import { EventEmitter, once, setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClaimedCall } from '../contract/calls.js';
import type { Claims } from '../sdk/resources/claims.js';
import { serveClaim } from '../sdk/serve-claim.js';
import { messageOf, ToolError } from '../sdk/tool-error.js';
import type { LocalTool } from './local-tool.js';
import type { Log } from './log.js';

const WAIT_SECONDS = 25;
const LAST_DELIVERY_MS = 3000;

/** Claims calls for as many slots as are free, and serves them. */
export class ClaimLoop {
  private tools = new Map<string, LocalTool>();
  private readonly running = new Set<Promise<void>>();
  private readonly changes = new EventEmitter();
  private readonly cutOff = new AbortController();
  private poll = new AbortController();
  private stopping = false;

  constructor(
    private readonly claims: Claims,
    private readonly log: Log,
    private readonly slots: number,
  ) {
    setMaxListeners(0, this.cutOff.signal);
  }

  offer(tools: LocalTool[]): void {
    const isNew = tools.some(({ definition }) => !this.tools.has(definition.name));
    this.tools = new Map(tools.map((tool) => [tool.definition.name, tool]));
    if (isNew) this.askAgain();
  }

  /** Ends after `stop`. It throws if the server turns the runner away, as it does a revoked key. */
  async run(): Promise<void> {
    while (!this.stopping) {
      const max = this.slots - this.running.size;
      if (max <= 0 || this.tools.size === 0) {
        await once(this.changes, 'change');
        continue;
      }
      const { signal } = this.poll;
      const tools = [...this.tools.keys()].map((name) => `tool:${name}`);
      const calls = await this.claims
        .take({ tools, max }, { wait: WAIT_SECONDS, signal })
        .catch((error: unknown) => {
          if (signal.aborted) return [];
          throw error;
        });
      for (const call of calls) {
        const served = this.serve(call).finally(() => {
          this.running.delete(served);
          this.changes.emit('change');
        });
        this.running.add(served);
      }
    }
  }

  /** Claims no more, lets running calls finish until `patience` aborts, and then cuts them off. */
  async stop(patience: AbortSignal): Promise<void> {
    this.stopping = true;
    this.askAgain();
    if (!patience.aborted) await Promise.race([Promise.all(this.running), once(patience, 'abort')]);
    this.cutOff.abort(new Error('The runner is stopping.'));
    await Promise.race([Promise.all(this.running), sleep(LAST_DELIVERY_MS, undefined, { ref: false })]);
    if (this.running.size > 0) this.log.warn(`${this.running.size} calls are left without an answer.`);
  }

  private async serve(call: ClaimedCall): Promise<void> {
    const started = performance.now();
    const handler = this.tools.get(call.tool)?.run ?? (() => withdrawn(call.tool));
    const served = await serveClaim(this.claims, call, handler, this.cutOff.signal).catch(
      (error: unknown) => ({
        unanswered: messageOf(error),
      }),
    );
    const name = `${call.tool} ${call.id}`;
    if ('unanswered' in served)
      return this.log.warn(`${name} is left without an answer: ${served.unanswered}`);
    const outcome = served.answer.error ? `failed (${served.answer.error.type})` : 'completed';
    this.log.info(`${name} ${outcome} in ${Math.round(performance.now() - started)} ms`);
  }

  private askAgain(): void {
    this.poll.abort();
    this.poll = new AbortController();
    this.changes.emit('change');
  }
}

function withdrawn(name: string): never {
  throw new ToolError('not_found', `The runner has stopped offering ${name}.`);
}
