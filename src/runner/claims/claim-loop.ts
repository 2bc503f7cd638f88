import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClaimedCall } from '../../contract/calls.js';
import type { LocalTool } from '../local-tool.js';
import type { Log } from '../log.js';
import type { Server } from '../server.js';
import { Lease } from './lease.js';
import type { Persist } from './persist.js';
import { type Serving, serveCall } from './serve-call.js';

const LAST_DELIVERY_MS = 3000;

/** Claims calls for as many slots as are free, and serves them. */
export class ClaimLoop {
  private tools = new Map<string, LocalTool>();
  private readonly running = new Map<Lease, Promise<void>>();
  private readonly changes = new EventEmitter();
  private readonly exit = new AbortController();
  private readonly serving: Serving;
  private poll = new AbortController();
  private stopping = false;

  constructor(
    server: Server,
    log: Log,
    persist: Persist,
    private readonly slots: number,
  ) {
    this.serving = {
      server,
      log,
      persist,
      exiting: this.exit.signal,
      findTool: (name) => this.tools.get(name),
    };
  }

  offer(tools: LocalTool[]): void {
    const isNew = tools.some(({ definition }) => !this.tools.has(definition.name));
    this.tools = new Map(tools.map((tool) => [tool.definition.name, tool]));
    if (isNew) this.askAgain();
  }

  /** Ends after `stop`. It throws if the server turns the runner away, as it does a revoked key. */
  async run(): Promise<void> {
    const { server, persist } = this.serving;
    while (!this.stopping) {
      const free = this.slots - this.running.size;
      if (free <= 0 || this.tools.size === 0) {
        await once(this.changes, 'change');
        continue;
      }
      const { signal } = this.poll;
      const names = [...this.tools.keys()];
      const calls = await persist(() => server.claim(names, free, signal), signal).catch((error: unknown) => {
        if (signal.aborted) return [];
        throw error;
      });
      for (const call of calls) this.start(call);
    }
  }

  /** Claims no more, lets running calls finish until `patience` aborts, and then cuts them off. */
  async stop(patience: AbortSignal): Promise<void> {
    this.stopping = true;
    this.askAgain();
    const settled = (): Promise<unknown> => Promise.all(this.running.values());
    if (!patience.aborted) await Promise.race([settled(), once(patience, 'abort')]);
    for (const lease of this.running.keys()) lease.abort('The runner is stopping.');
    await Promise.race([settled(), sleep(LAST_DELIVERY_MS, undefined, { ref: false })]);
    this.exit.abort(new Error('The runner has stopped.'));
  }

  private start(call: ClaimedCall): void {
    const lease = new Lease(this.serving.server, call);
    const served = serveCall(this.serving, call, lease).finally(() => {
      this.running.delete(lease);
      this.changes.emit('change');
    });
    this.running.set(lease, served);
  }

  private askAgain(): void {
    this.poll.abort();
    this.poll = new AbortController();
    this.changes.emit('change');
  }
}
