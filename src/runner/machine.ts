import type { RunnerConfig } from './config.js';
import { Editor } from './edit/editor.js';
import { LanguageServers } from './language/language-servers.js';
import type { Environment } from './shell/environment.js';
import { openSandbox } from './shell/sandbox.js';
import { type AskOperator, Shell } from './shell/shell.js';
import { ShellSessions } from './shell/shell-sessions.js';
import type { Workspace } from './workspace/workspace.js';

/** What the built-in tools work with. */
export interface Machine {
  config: RunnerConfig;
  workspace: Workspace;
  editor: Editor;
  shell: Shell;
  shellSessions: ShellSessions;
  languageServers: LanguageServers;
  close(): Promise<void>;
}

export async function openMachine(
  workspace: Workspace,
  config: RunnerConfig,
  environment: Environment,
  askOperator?: AskOperator,
): Promise<Machine> {
  const sandbox = await openSandbox(workspace, config.shell, environment);
  const shell = new Shell(config.shell, sandbox, workspace, environment, askOperator);
  const shellSessions = new ShellSessions(shell);
  const languageServers = new LanguageServers(config.language_servers, workspace, sandbox, environment);
  return {
    config,
    workspace,
    editor: new Editor(workspace),
    shell,
    shellSessions,
    languageServers,
    async close() {
      await Promise.all([shellSessions.close(), languageServers.close()]);
    },
  };
}
