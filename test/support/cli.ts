import { fileURLToPath } from 'node:url';
import { Child, type ChildOptions, type Exit } from './child.js';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));

const AS_SHIPPED = [`${REPOSITORY}dist/cli/main.js`];

/** A process that lives for seconds spends most of its CPU on loading modules, and on optimising code that it hardly runs. */
export const QUICK_TO_START = [`${REPOSITORY}test/support/start-bundle.cjs`];

export interface CliOptions extends ChildOptions {
  /** Runs the command as it ships, and lets V8 optimise. Outside the tests, as in a benchmark, that is always so. */
  optimised?: boolean;
}

/** Starts the built `toolbooth` command and leaves it running. */
export function startCli(args: string[], { optimised, ...options }: CliOptions = {}): Child {
  const command = optimised || !process.env.VITEST ? AS_SHIPPED : QUICK_TO_START;
  return new Child(process.execPath, [...command, ...args], options);
}

/** Runs the built `toolbooth` command to its end. It resolves whatever the exit code is. */
export function runCli(args: string[], options: CliOptions & { input?: string } = {}): Promise<Exit> {
  const child = startCli(args, options);
  child.process.stdin.end(options.input);
  return child.exited;
}
