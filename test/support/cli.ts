import { fileURLToPath } from 'node:url';
import { Child, type ChildOptions, type Exit } from './child.js';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));

/** Starts the built `toolbooth` command and leaves it running. */
export function startCli(args: string[], options: ChildOptions = {}): Child {
  return new Child(process.execPath, [`${REPOSITORY}dist/cli/main.js`, ...args], options);
}

/** Runs the built `toolbooth` command to its end. It resolves whatever the exit code is. */
export function runCli(args: string[], options: ChildOptions & { input?: string } = {}): Promise<Exit> {
  const child = startCli(args, options);
  child.process.stdin.end(options.input);
  return child.exited;
}
