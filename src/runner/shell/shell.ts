import type { ToolContext } from '../../sdk/tool-context.js';
import { ToolError } from '../../sdk/tool-error.js';
import type { ShellConfig } from '../config.js';
import type { Workspace } from '../workspace/workspace.js';
import { type CommandVerdict, compileRules } from './command-rules.js';
import type { Environment } from './environment.js';
import { ProcessGroup } from './process-group.js';
import type { Sandbox } from './sandbox.js';

/** Asks whoever sits at the runner's terminal. */
export type AskOperator = (question: string, signal: AbortSignal) => Promise<boolean>;

/** Nobody is there to page through output or to type a password. */
const UNATTENDED = { TERM: 'dumb', NO_COLOR: '1', PAGER: 'cat', GIT_PAGER: 'cat', GIT_TERMINAL_PROMPT: '0' };

/** The one place where commands are judged and started. */
export class Shell {
  private readonly judge: (source: string) => CommandVerdict;

  constructor(
    readonly config: ShellConfig,
    readonly sandbox: Sandbox,
    private readonly workspace: Workspace,
    private readonly environment: Environment,
    private readonly askOperator?: AskOperator,
  ) {
    this.judge = compileRules(config.rules);
  }

  /** Throws unless the local rules let the line run. No word from the server lifts a deny. */
  async permit(source: string, { call, signal }: ToolContext): Promise<void> {
    if (source.includes('\0')) throw new ToolError('validation', 'A command cannot hold a NUL character.');
    const { effect, reason } = this.judge(source);
    if (effect === 'deny') throw new ToolError('permission', `${reason} Nothing was run.`);
    // A call that was held reaches a runner only once a person has approved it.
    if (effect === 'allow' || call.decision?.effect === 'ask') return;
    if (await this.askOperator?.(`${call.subject} wants to run:\n${source}\n${reason}`, signal)) return;
    throw new ToolError(
      'permission',
      `${reason} It needs a person's approval and has none, so nothing was run.`,
      {
        hint: 'An admin can have such calls held for a reviewer, with require_approval or an ask rule in the policy.',
      },
    );
  }

  /** With no `source`, Bash reads commands from its input. */
  async start(source: string | undefined, cwd: string): Promise<ProcessGroup> {
    const { absolute } = await this.workspace.findFolder(cwd);
    const bash = ['bash', '--noprofile', '--norc', ...(source === undefined ? [] : ['-c', '--', source])];
    return new ProcessGroup(this.sandbox.wrap(bash, absolute), absolute, {
      ...this.environment,
      ...UNATTENDED,
    });
  }
}
