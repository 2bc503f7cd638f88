import { fileURLToPath } from 'node:url';
import { Child, type ChildOptions, type Exit } from './child.js';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));

/** A process that lives for seconds spends more CPU on optimising its code than that ever saves. */
const WITHOUT_OPTIMISERS = ['--no-opt', '--liftoff-only'];

export interface CliOptions extends ChildOptions {
  /** Lets V8 optimise as it does in production, for a process that has much to do. */
  optimised?: boolean;
}

/** Starts the built `toolbooth` command and leaves it running. */
export function startCli(args: string[], { optimised, ...options }: CliOptions = {}): Child {
  const flags = optimised ? [] : WITHOUT_OPTIMISERS;
  return new Child(process.execPath, [...flags, `${REPOSITORY}dist/cli/main.js`, ...args], options);
}

/** Runs the built `toolbooth` command to its end. It resolves whatever the exit code is. */
export function runCli(args: string[], options: CliOptions & { input?: string } = {}): Promise<Exit> {
  const child = startCli(args, options);
  child.process.stdin.end(options.input);
  return child.exited;
}
