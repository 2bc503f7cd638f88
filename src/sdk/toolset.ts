import type { ToolInput } from '../contract/tools.js';
import type { ToolContext } from './tool-context.js';

/** A registry symbol, so that a toolset is known whichever copy of the SDK made it. */
const TOOLSET = Symbol.for('toolbooth.toolset');

/** A `client` tool with its handler, as a tool builder gives it. */
export interface ServedTool {
  definition: ToolInput;
  handler(args: never, context: ToolContext): unknown;
}

/** Tools that a runner serves together. `Resources` is whatever `setup` gives. */
export interface LocalToolset<Resources = unknown> {
  /** Registered as a toolset, so `toolset:NAME` selects these tools. It is also their default category. */
  name: string;
  description?: string;
  /** Runs once before any of the tools, and again after a reload. */
  setup?(): Resources | Promise<Resources>;
  /** Runs when the runner stops or reloads the file, once running calls have ended. */
  cleanup?(resources: Resources): unknown;
  tools: readonly ServedTool[] | ((resources: Resources) => readonly ServedTool[]);
}

/** Export the result from a file under `.toolbooth/tools`, and `toolbooth runner --discover` serves it. */
export function defineToolset<Resources = undefined>(
  toolset: LocalToolset<Resources>,
): LocalToolset<Resources> {
  if (typeof toolset.name !== 'string' || toolset.name === '') throw new Error('A toolset needs a name.');
  if (!Array.isArray(toolset.tools) && typeof toolset.tools !== 'function') {
    throw new Error(`The toolset ${toolset.name} needs \`tools\`: a list, or a function that gives one.`);
  }
  return Object.assign({ [TOOLSET]: true }, toolset);
}

export function isLocalToolset(value: unknown): value is LocalToolset {
  return typeof value === 'object' && value !== null && TOOLSET in value;
}
