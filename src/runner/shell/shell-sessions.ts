// Programs that keep running between calls.
import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { Call } from '../../contract/calls.js';
import { startsShell } from '../../policy/shell/parse-commands.js';
import { ToolError } from '../../sdk/tool-error.js';
import { CappedOutput } from './capped-output.js';
import type { ProcessGroup } from './process-group.js';
import type { Shell } from './shell.js';

const MOST_SESSIONS = 32;
const IDLE_LIMIT_MS = 60 * 60 * 1000;
/** Output that pauses for this long is taken to be complete. */
const QUIET_MS = 100;

export interface SessionSummary {
  session: string;
  command: string | null;
  running: boolean;
  exit_code: number | null;
}

class ShellSession {
  readonly id = `sh_${randomBytes(8).toString('hex')}`;
  /** Whether its input is Bash, to which the command rules apply. */
  readonly takesCommands: boolean;
  private unread: CappedOutput;
  private exitCode: number | null = null;
  private readonly events = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly command: string | undefined,
    private readonly group: ProcessGroup,
    private readonly cap: number,
  ) {
    this.takesCommands = command === undefined || startsShell(command);
    this.unread = new CappedOutput(cap);
    for (const stream of [group.child.stdout, group.child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        this.unread.append(text);
        this.events.emit('change');
      });
    }
    void group.ended
      .catch(() => 127)
      .then((code) => {
        this.exitCode = code;
        this.events.emit('change');
      });
  }

  get summary(): SessionSummary {
    const running = this.exitCode === null;
    return { session: this.id, command: this.command ?? null, running, exit_code: this.exitCode };
  }

  write(input: string): void {
    if (this.exitCode !== null) {
      throw new ToolError('validation', `The session has ended with exit code ${this.exitCode}.`, {
        hint: 'Poll it for its last output, or open another.',
      });
    }
    this.group.child.stdin.write(input.endsWith('\n') ? input : `${input}\n`);
  }

  /** The output since the last read. It waits up to `seconds` for some, and for that to pause. */
  async read(
    seconds: number,
    signal: AbortSignal,
  ): Promise<SessionSummary & { output: string; truncated: boolean }> {
    const deadline = performance.now() + seconds * 1000;
    while (this.exitCode === null && performance.now() < deadline) {
      const left = Math.ceil(deadline - performance.now());
      if (!(await this.changesWithin(this.unread.isEmpty ? left : Math.min(left, QUIET_MS), signal))) break;
    }
    // A cancelled call's answer is read by nobody, so the output is kept for the next.
    signal.throwIfAborted();
    const output = this.unread;
    this.unread = new CappedOutput(this.cap);
    return { ...this.summary, output: output.toString(), truncated: output.truncated };
  }

  kill(): Promise<void> {
    return this.group.kill();
  }

  private async changesWithin(ms: number, signal: AbortSignal): Promise<boolean> {
    const timer = setTimeout(() => this.events.emit('change', 'none'), Math.max(0, ms));
    const [news] = await once(this.events, 'change', { signal }).catch(() => ['none']);
    clearTimeout(timer);
    return news !== 'none';
  }
}

/** A session is seen only by calls with the subject, user and session of the call that opened it. */
export class ShellSessions {
  private readonly held = new Map<string, { session: ShellSession; owner: string; idle: NodeJS.Timeout }>();

  constructor(private readonly shell: Shell) {}

  async open(call: Call, command: string | undefined, cwd: string): Promise<ShellSession> {
    if (this.held.size >= MOST_SESSIONS) {
      const ended = [...this.held.values()].find(({ session }) => !session.summary.running);
      if (ended) await this.end(ended.session);
      else
        throw new ToolError('dependency', `The runner holds ${MOST_SESSIONS} sessions.`, {
          hint: 'Kill one first.',
        });
    }
    const session = new ShellSession(
      command,
      await this.shell.start(command, cwd),
      this.shell.config.max_output,
    );
    const idle = setTimeout(() => void this.end(session), IDLE_LIMIT_MS).unref();
    this.held.set(session.id, { session, owner: ownerOf(call), idle });
    return session;
  }

  find(call: Call, id: string): ShellSession {
    const entry = this.held.get(id);
    if (entry?.owner !== ownerOf(call)) {
      throw new ToolError('not_found', `There is no shell session ${JSON.stringify(id)}.`, {
        hint: 'A session ends after an hour without use, and when the runner stops. Open another.',
      });
    }
    entry.idle.refresh();
    return entry.session;
  }

  list(call: Call): SessionSummary[] {
    return [...this.held.values()]
      .filter(({ owner }) => owner === ownerOf(call))
      .map(({ session }) => session.summary);
  }

  async end(session: ShellSession): Promise<void> {
    clearTimeout(this.held.get(session.id)?.idle);
    this.held.delete(session.id);
    await session.kill();
  }

  async close(): Promise<void> {
    await Promise.all([...this.held.values()].map(({ session }) => this.end(session)));
  }
}

function ownerOf({ subject, user_id, session_id }: Call): string {
  return JSON.stringify([subject, user_id, session_id]);
}
