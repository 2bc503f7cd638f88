import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { createServer, type Socket } from 'node:net';
import { onCleanup } from './cleanup.js';
import { Changes } from './signals.js';

export type Settings = Record<string, string | undefined>;

export interface ChildOptions {
  /** Added to a bare environment: the developer's own `DATABASE_URL` or proxy never reaches a test. */
  env?: Settings;
  cwd?: string;
  /** Gives it a session of its own. */
  detached?: boolean;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

/** A process that a test started. It ends with the test file, even if the test run itself is killed. */
export class Child {
  readonly process: ChildProcessWithoutNullStreams;
  readonly exited: Promise<Exit>;
  stdout = '';
  stderr = '';
  private ended = false;
  private readonly changes = new Changes();

  constructor(command: string, args: string[], { env, cwd, detached }: ChildOptions = {}) {
    const { PATH, HOME, TMPDIR, LANG } = process.env;
    this.process = spawn(command, args, { cwd, detached, env: { PATH, HOME, TMPDIR, LANG, ...env } });
    this.process.stdin.on('error', () => {});
    for (const stream of ['stdout', 'stderr'] as const) {
      this.process[stream].setEncoding('utf8').on('data', (text: string) => {
        this[stream] += text;
        this.changes.announce();
      });
    }
    this.exited = new Promise((resolve) => {
      const end = (code: number | null, signal: NodeJS.Signals | null) => {
        this.ended = true;
        resolve({ code, signal, stdout: this.stdout, stderr: this.stderr });
        this.changes.announce();
      };
      this.process.once('close', end);
      // A process of its own may keep the pipes open after it has gone.
      this.process.once('exit', (code, signal) => setTimeout(end, 500, code, signal).unref());
      this.process.once('error', (error) => {
        this.stderr += error.message;
        end(null, null);
      });
    });
    tether(this.process);
    onCleanup(() => this.kill());
  }

  get output(): string {
    return this.stdout + this.stderr;
  }

  get running(): boolean {
    return !this.ended;
  }

  /** Resolves once the process has printed something that matches, on either stream. */
  printed(pattern: RegExp): Promise<RegExpMatchArray> {
    const find = () => {
      const match = this.stdout.match(pattern) ?? this.stderr.match(pattern);
      if (!match && this.ended) throw new Error(`It ended without printing ${pattern}:\n${this.output}`);
      return match ?? undefined;
    };
    return this.changes.until(find, () => `${pattern} in:\n${this.output}`);
  }

  kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<Exit> {
    this.process.kill(signal);
    return this.exited;
  }
}

/** Starts a shell that kills the child when its pipe from this process closes, unless told that the child has ended. */
function tether(child: ChildProcessWithoutNullStreams): void {
  if (child.pid === undefined) return;
  const guard = spawn('sh', ['-c', 'read ended || kill -9 "$0"', String(child.pid)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  guard.unref();
  (guard.stdin as Socket).unref().on('error', () => {});
  child.once('exit', () => guard.stdin.end('\n'));
}

/** A free loopback port below the range that the system hands out, so that it stays free across a restart. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(12_000, 32_000);
    const probe = createServer();
    const free = await new Promise((resolve) => {
      probe
        .once('error', () => resolve(false))
        .listen(port, '127.0.0.1', () => probe.close(() => resolve(true)));
    });
    if (free) return port;
  }
}
