import { Type } from '@sinclair/typebox';
import { ToolError } from '../../sdk/tool-error.js';
import { CappedOutput } from '../shell/capped-output.js';
import { builtin, folderPath } from './builtin.js';

const PROGRESS_CHARACTERS = 2000;
const TIMED_OUT_CHARACTERS = 6000;

/** Linux passes no argument of more than 128 KiB to a program. */
export const commandLine = Type.String({ minLength: 1, maxLength: 32_000 });

export const bash = builtin({
  name: 'bash',
  category: 'execute',
  description: ({ shell }) =>
    'Runs a Bash command in the workspace, and gives its exit code and output. Each call starts a fresh shell ' +
    `with no input, and whatever it leaves running is ended. ${shell.sandbox.summary}`,
  input: {
    command: commandLine,
    cwd: folderPath,
    timeout: Type.Number({ exclusiveMinimum: 0, maximum: 900, default: 120, description: 'Seconds.' }),
  },
  async run({ command, cwd, timeout }, { shell }, context) {
    const { signal } = context;
    await shell.permit(command, context);
    signal.throwIfAborted();
    const group = await shell.start(command, cwd);
    group.child.stdin.end();

    const output = {
      stdout: new CappedOutput(shell.config.max_output),
      stderr: new CappedOutput(shell.config.max_output),
    };
    let latest = '';
    for (const stream of ['stdout', 'stderr'] as const) {
      group.child[stream].setEncoding('utf8').on('data', (text: string) => {
        output[stream].append(text);
        latest = (latest + text).slice(-TIMED_OUT_CHARACTERS);
        context.progress({ output: latest.slice(-PROGRESS_CHARACTERS).toWellFormed() });
      });
    }

    let timedOut = false;
    const stop = (): void => void group.kill();
    const timer = setTimeout(() => {
      timedOut = true;
      stop();
    }, timeout * 1000);
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    const exitCode = await group.ended.finally(() => {
      clearTimeout(timer);
      signal.removeEventListener('abort', stop);
    });

    signal.throwIfAborted();
    if (timedOut) {
      const last = latest === '' ? 'It printed nothing.' : `Its last output:\n${latest.toWellFormed()}`;
      throw new ToolError('timeout', `The command was killed after ${timeout} seconds. ${last}`, {
        hint: 'It may have done a part of its work. Raise timeout, or use shell_session for a program that keeps running.',
      });
    }
    const [stdout, stderr] = [output.stdout.toString(), output.stderr.toString()];
    const truncated = output.stdout.truncated || output.stderr.truncated;
    return { exit_code: exitCode, sandboxed: shell.sandbox.active, truncated, stdout, stderr };
  },
});
