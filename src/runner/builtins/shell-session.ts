import { Type } from '@sinclair/typebox';
import { ToolError } from '../../sdk/tool-error.js';
import { oneOf } from '../shapes.js';
import { commandLine } from './bash.js';
import { builtin } from './builtin.js';

/** The fields that each action takes, besides `wait`. */
const FIELDS = {
  open: ['command', 'cwd'],
  write: ['session', 'input'],
  poll: ['session'],
  list: [],
  kill: ['session'],
} as const;

export const shellSession = builtin({
  name: 'shell_session',
  category: 'execute',
  description: ({ shell }) =>
    'Keeps a program running between calls. `open` starts `command`, or a shell; `write` sends it a line of ' +
    '`input`; `poll` gives its new output; `list` shows your sessions; `kill` ends one. The program has pipes, ' +
    `not a terminal. ${shell.sandbox.summary}`,
  input: {
    action: oneOf(['open', 'write', 'poll', 'list', 'kill']),
    session: Type.Optional(Type.String({ description: 'What `open` gave.' })),
    command: Type.Optional(commandLine),
    cwd: Type.Optional(Type.String({ description: "For `open`: a folder, from the workspace's root." })),
    input: Type.Optional(Type.String({ maxLength: 100_000 })),
    wait: Type.Number({
      minimum: 0,
      maximum: 120,
      default: 1,
      description: 'The most seconds to wait for output.',
    }),
  },
  async run({ action, wait, ...args }, { shell, shellSessions }, context) {
    const { call, signal } = context;
    const taken: readonly string[] = FIELDS[action];
    // A reviewer must not be shown a command that is then ignored.
    const [stray] =
      Object.entries(args).find(([field, value]) => value !== '' && !taken.includes(field)) ?? [];
    if (stray) throw new ToolError('validation', `\`${action}\` takes no \`${stray}\`.`);
    const need = (field: 'session' | 'input'): string => {
      const value = args[field];
      if (value === undefined) throw new ToolError('validation', `\`${action}\` needs \`${field}\`.`);
      return value;
    };

    if (action === 'list') return { sessions: shellSessions.list(call) };
    if (action === 'open') {
      if (args.command !== undefined) await shell.permit(args.command, context);
      const opened = await shellSessions.open(call, args.command, args.cwd ?? '.');
      const first = await opened
        .read(args.command === undefined ? 0 : wait, signal)
        .catch(async (error: unknown) => {
          await shellSessions.end(opened);
          throw error;
        });
      return { ...first, sandboxed: shell.sandbox.active };
    }
    const session = shellSessions.find(call, need('session'));
    if (action === 'write') {
      if (session.takesCommands) await shell.permit(need('input'), context);
      session.write(need('input'));
    }
    if (action === 'kill') await shellSessions.end(session);
    return session.read(wait, signal);
  },
});
