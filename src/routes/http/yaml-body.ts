import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { JsonSyntaxError } from '../../json/index.js';
import type { YamlReply } from './yaml-thread.js';

const TIME_LIMIT_MS = 60_000;
const MEMORY_LIMIT_MB = 1024;
const MAX_THREADS = 4;
const IDLE_MS = 10_000;

/** YAML parses slowly, and aliases can make a little of it a lot, so it is read off the event loop. */
export class YamlReader {
  private readonly idle = new Map<Worker, NodeJS.Timeout>();
  private readonly waiting: (() => void)[] = [];
  private reading = 0;

  /** Several documents become a list. */
  async toJsonText(yaml: string, maxLength: number): Promise<string> {
    while (this.reading >= MAX_THREADS) await new Promise<void>((resolve) => this.waiting.push(resolve));
    this.reading++;
    try {
      const reply = await this.ask(yaml);
      if ('error' in reply) throw new JsonSyntaxError(reply.error);
      if (reply.json.length > maxLength)
        throw new JsonSyntaxError('With its aliases written out, it is too large');
      return reply.json;
    } finally {
      this.reading--;
      this.waiting.shift()?.();
    }
  }

  private async ask(yaml: string): Promise<YamlReply> {
    const thread = this.takeThread();
    try {
      thread.postMessage(yaml);
      const [reply] = await once(thread, 'message', { signal: AbortSignal.timeout(TIME_LIMIT_MS) });
      const retire = (): unknown => this.idle.delete(thread) && thread.terminate();
      this.idle.set(thread, setTimeout(retire, IDLE_MS).unref());
      return reply;
    } catch {
      await thread.terminate();
      return { error: 'It takes too much time or memory to read. Send it as JSON' };
    }
  }

  private takeThread(): Worker {
    for (const [thread, timer] of this.idle) {
      clearTimeout(timer);
      this.idle.delete(thread);
      return thread;
    }
    const resourceLimits = { maxOldGenerationSizeMb: MEMORY_LIMIT_MB };
    const thread = new Worker(new URL('./yaml-thread.js', import.meta.url), { resourceLimits });
    thread.unref();
    return thread;
  }
}
