import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';

export interface MatchRequest {
  source: string;
  flags: string;
  /** The pattern in RE2's syntax, when it has one. */
  linear: string | undefined;
  text: string;
  timeoutMs: number;
}

/** `matched` is missing when time or memory ran out. */
export interface MatchAnswer {
  matched?: boolean;
  elapsedMs: number;
}

// Inline, so that the thread starts alike from the sources and from the build.
const PROGRAM = `
const { parentPort, workerData } = require('node:worker_threads');
const vm = require('node:vm');
const { RE2JS } = require(workerData);
const context = vm.createContext({});
const script = new vm.Script('match()');
function compile({ source, flags, linear }) {
  try {
    if (linear !== undefined) return RE2JS.compile(linear);
  } catch {}
  return new RegExp(source, flags);
}
parentPort.on('message', (request) => {
  const started = performance.now();
  let matched;
  context.match = () => compile(request).test(request.text);
  try {
    matched = script.runInContext(context, { timeout: request.timeoutMs });
  } catch {}
  parentPort.postMessage({ matched, elapsedMs: performance.now() - started });
});`;

/** Runs matches one after another off the event loop, each under a hard time limit. Starts on first use. */
export class PatternThread {
  private worker: Worker | undefined;
  private readonly waiting: ((answer: MatchAnswer) => void)[] = [];
  private readonly lastOfPattern = new Map<string, Promise<MatchAnswer>>();

  /** A pattern has one match at the thread at a time, so that a slow one's backlog delays no other. */
  async match(request: MatchRequest): Promise<MatchAnswer> {
    const send = (): Promise<MatchAnswer> => this.send(request);
    const answer = this.lastOfPattern.get(request.source)?.then(send, send) ?? send();
    this.lastOfPattern.set(request.source, answer);
    try {
      return await answer;
    } finally {
      if (this.lastOfPattern.get(request.source) === answer) this.lastOfPattern.delete(request.source);
    }
  }

  private send(request: MatchRequest): Promise<MatchAnswer> {
    this.worker ??= this.start();
    this.worker.ref();
    this.worker.postMessage(request);
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  private start(): Worker {
    const worker = new Worker(PROGRAM, {
      eval: true,
      execArgv: [],
      workerData: createRequire(import.meta.url).resolve('re2js'),
      resourceLimits: { maxOldGenerationSizeMb: 256 },
    });
    const abandon = (): void => {
      if (this.worker !== worker) return;
      this.worker = undefined;
      for (const resolve of this.waiting.splice(0)) resolve({ elapsedMs: 0 });
    };
    worker.on('message', (answer: MatchAnswer) => {
      if (this.worker === worker) this.waiting.shift()?.(answer);
      if (this.waiting.length === 0) worker.unref();
    });
    return worker.on('error', abandon).on('exit', abandon);
  }
}
