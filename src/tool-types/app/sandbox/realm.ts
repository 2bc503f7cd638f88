import { randomUUID } from 'node:crypto';
import { type QuickJSContext, type QuickJSHandle, Scope } from 'quickjs-emscripten-core';
import { mapExactNumbers, parseJson, parseStored } from '../../../json/index.js';
import type { Engine } from './engine.js';
import { installGuest } from './guest.js';
import { type Ending, type FromSandbox, type Job, SANDBOX_LIMITS, type Thrown } from './protocol.js';

const STACK_BYTES = 512 * 1024;
const KEPT_LOG_LINES = 20;
const LOG_LINE_CHARACTERS = 500;
const MESSAGE_CHARACTERS = 4000;
const PROGRESS_EVERY_MS = 100;
const MAX_TIMERS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const MARKER = `${randomUUID()}:`;
const MARKED_INTEGER = new RegExp(`"${MARKER}(-?\\d+)"`, 'g');

/** A QuickJS runtime that is made for one job and destroyed after it, so that no global outlives a call. */
export class Realm {
  private readonly scope = new Scope();
  private readonly context: QuickJSContext;
  private readonly guest: QuickJSHandle;
  private readonly timers = new Map<number, NodeJS.Timeout>();
  /** The size of each request that the server has yet to answer. */
  private readonly openRequests = new Map<number, number>();
  private readonly logs: string[] = [];
  private readonly warnings: string[] = [];
  private requests = 0;
  private lastId = 0;
  private unsentProgress: string | undefined;
  private progressSentAt = 0;
  private ending: Ending | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly send: (message: FromSandbox) => void,
    private readonly end: (ending: Ending) => void,
  ) {
    const runtime = this.scope.manage(engine.quickJs.newRuntime());
    runtime.setMaxStackSize(STACK_BYTES);
    runtime.setModuleLoader((name) => ({
      error: new Error(`An app cannot import "${name}". Bundle it into the source.`),
    }));
    const context = this.scope.manage(runtime.newContext());
    this.context = context;
    const bridge = context.newFunction('bridge', (...handles) => {
      const [operation = '', first = '', second = ''] = handles.map((handle) => context.getString(handle));
      return context.newString(this.carryOut(operation, first, second) ?? '');
    });
    const install = context.evalCode(`(${installGuest})`, 'guest.js', { type: 'global' }).unwrap();
    const values = [bridge, context.newString(MARKER)].map((handle) => this.scope.manage(handle));
    this.guest = this.scope.manage(
      context.callFunction(this.scope.manage(install), context.undefined, values).unwrap(),
    );
  }

  start({ source, invocation }: Job): void {
    const module = this.context.evalCode(source, 'app.js', { type: 'module' });
    if (module.error) this.enter('fail', module.error);
    else this.enter('start', module.value, invocation ? markIntegers(invocation) : '');
  }

  answer(id: number, json: string): void {
    if (this.openRequests.delete(id)) this.enter('answer', String(id), markIntegers(json));
  }

  dispose(): void {
    for (const timer of this.timers.values()) clearTimeout(timer);
    // The bindings leak a context when memory grows during a promise job, and freeing the runtime then aborts.
    if (!this.engine.hasGrown()) this.scope.dispose();
  }

  /** Calls the guest, which takes over the handles, and runs the app until it ends or has to wait. */
  private enter(method: string, ...values: (string | QuickJSHandle)[]): void {
    const { context } = this;
    const handles = values.map((value) => (typeof value === 'string' ? context.newString(value) : value));
    const result = context.callMethod(this.guest, method, handles);
    if (result.error) context.callMethod(this.guest, 'fail', [result.error]).dispose();
    for (const handle of [result, ...handles]) handle.dispose();
    while (!this.ending && context.runtime.hasPendingJob()) context.runtime.executePendingJobs(100).dispose();
    this.sendProgress();
    if (!this.ending && this.openRequests.size + this.timers.size === 0) {
      this.throw({ message: 'It waits for a promise that nothing will ever settle.' });
    }
    if (this.ending) this.end(this.ending);
  }

  private carryOut(operation: string, first: string, second: string): string | undefined {
    switch (operation) {
      case 'request':
        return this.request(first, unmarkIntegers(second));
      case 'setTimer':
        return this.setTimer(Number(first) || 0);
      case 'markIntegers':
        return markIntegers(JSON.parse(first));
      case 'random':
        return String(Math.random());
      case 'uuid':
        return randomUUID();
      case 'btoa':
        return btoa(JSON.parse(first));
      case 'atob':
        return JSON.stringify(atob(first));
      default:
        this.takeNote(operation, unmarkIntegers(first));
        return undefined;
    }
  }

  private takeNote(operation: string, text: string): void {
    if (operation === 'return') {
      if (Buffer.byteLength(text) > SANDBOX_LIMITS.outputBytes) {
        this.throw({ message: `Its result is larger than ${mebibytes(SANDBOX_LIMITS.outputBytes)}.` });
      }
      this.ending ??= { kind: 'value', json: text, warnings: this.warnings };
    } else if (operation === 'throw') {
      this.throw(readThrown(text));
    } else if (operation === 'cleanupFailed') {
      this.warnings.push(`The app's cleanup threw: ${readThrown(text).message}`);
    } else if (operation === 'log') {
      if (this.logs.push(cut(text, LOG_LINE_CHARACTERS)) > KEPT_LOG_LINES) this.logs.shift();
    } else if (operation === 'progress') {
      if (text.length > SANDBOX_LIMITS.progressBytes)
        throw new Error('A progress report may be at most 16 KiB.');
      this.unsentProgress = text;
      if (Date.now() - this.progressSentAt >= PROGRESS_EVERY_MS) this.sendProgress();
    } else if (operation === 'clearTimer') {
      clearTimeout(this.timers.get(Number(text)));
      this.timers.delete(Number(text));
    }
  }

  private throw(thrown: Thrown): void {
    this.ending ??= { kind: 'thrown', thrown, logs: this.logs };
  }

  private request(operation: string, json: string): string {
    const { requests, requestBytes, openRequestBytes } = SANDBOX_LIMITS;
    const bytes = Buffer.byteLength(json);
    if (++this.requests > requests) throw new Error(`A call may use ctx at most ${requests} times.`);
    if (bytes > requestBytes) throw new Error(`ctx.${operation} takes at most ${mebibytes(requestBytes)}.`);
    if ([...this.openRequests.values()].reduce((sum, size) => sum + size, bytes) > openRequestBytes) {
      throw new Error(`More than ${mebibytes(openRequestBytes)} is on its way out. Await some of it first.`);
    }
    const id = ++this.lastId;
    this.openRequests.set(id, bytes);
    this.send({ kind: 'request', id, operation, json });
    return String(id);
  }

  private setTimer(ms: number): string {
    if (this.timers.size >= MAX_TIMERS) throw new Error(`At most ${MAX_TIMERS} timers may be set at once.`);
    const id = ++this.lastId;
    const ring = (): void => {
      this.timers.delete(id);
      this.enter('answer', String(id), '{}');
    };
    this.timers.set(id, setTimeout(ring, Math.min(Math.max(ms, 0), LONGEST_TIMER_MS)));
    return String(id);
  }

  private sendProgress(): void {
    if (this.unsentProgress === undefined) return;
    this.send({ kind: 'progress', json: this.unsentProgress });
    this.unsentProgress = undefined;
    this.progressSentAt = Date.now();
  }
}

function markIntegers(json: string): string {
  if (!/\d{16}/.test(json)) return json.replace(/^\uFEFF/, '');
  return JSON.stringify(
    mapExactNumbers(parseStored(json), ({ isInteger, digits }) =>
      isInteger ? MARKER + digits : Number(digits),
    ),
  );
}

function unmarkIntegers(json: string): string {
  return json.replace(MARKED_INTEGER, '$1');
}

function readThrown(json: string): Thrown {
  const { message, name, line, type, hint, recoverable } = Object(parseJson(json));
  const text = (value: unknown): string | undefined =>
    typeof value === 'string' ? cut(value, MESSAGE_CHARACTERS) : undefined;
  return {
    message: text(message) ?? 'It threw something that has no message.',
    name: text(name),
    type: text(type),
    hint: text(hint),
    line: Number.isInteger(line) ? line : undefined,
    recoverable: typeof recoverable === 'boolean' ? recoverable : undefined,
  };
}

/** Cuts between words. Half a secret would escape scrubbing. */
function cut(text: string, characters: number): string {
  if (text.length <= characters) return text;
  return `${text.slice(0, Math.max(0, text.lastIndexOf(' ', characters)))}…`;
}

function mebibytes(bytes: number): string {
  return `${bytes / 1024 / 1024} MiB`;
}
