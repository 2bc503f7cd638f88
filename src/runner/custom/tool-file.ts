// Loads one file of the tools folder, and starts the toolsets that it exports.
import { readFile } from 'node:fs/promises';
import { createJiti } from 'jiti';
import * as sdk from '../../sdk/index.js';
import { messageOf } from '../../sdk/tool-error.js';
import { isLocalToolset, type LocalToolset, type ServedTool } from '../../sdk/toolset.js';
import type { LocalDefinition, LocalTool } from '../local-tool.js';
import { decode } from '../workspace/encoding.js';

/** A mistake that the operator must mend before the runner starts, unlike a file that does not load. */
export class DefinitionError extends Error {
  override readonly name = 'DefinitionError';
}

export interface ToolsetMembers {
  name: string;
  description: string | undefined;
  origin: string;
  tools: string[];
}

export interface StartedFile {
  tools: LocalTool[];
  toolsets: ToolsetMembers[];
  /** Waits for the calls that are running, then cleans up. */
  stop(): Promise<void>;
}

/** The file's exports by name. Everything that it imports from beside it is read afresh. */
export async function loadToolFile(filename: string): Promise<[string, unknown][]> {
  // The SDK is given to the file, so a workspace need not install it, nor be a Node project at all.
  const jiti = createJiti(filename, {
    moduleCache: false,
    fsCache: false,
    interopDefault: false,
    virtualModules: { 'toolbooth/sdk': sdk },
  });
  const source = decode(await readFile(filename))?.text;
  if (source === undefined) throw new Error('It is not a text file.');
  const exported = await jiti.evalModule(source, { filename, async: true, forceTranspile: true });
  // `module.exports = ...` is one export.
  return isLocalToolset(exported) || isTool(exported)
    ? [['default', exported]]
    : Object.entries(exported ?? {});
}

export async function startToolFile(
  path: string,
  exports: [string, unknown][],
  warn: (message: string) => void,
): Promise<StartedFile> {
  const tools = new Map<ServedTool, LocalTool>();
  const toolsets: ToolsetMembers[] = [];
  const cleanups: (() => unknown)[] = [];
  const running = new Set<Promise<unknown>>();

  function add(tool: unknown, origin: string, toolset?: LocalToolset): string {
    const served = checked(tool, origin);
    const definition = {
      category: toolset?.name ?? 'custom',
      risk: 'caution',
      client: {},
      ...served.definition,
    };
    if (tools.has(served)) return definition.name;
    tools.set(served, {
      origin,
      definition: definition as LocalDefinition,
      run(args, context) {
        const result = (async () => served.handler(args as never, context))();
        const settled = result.catch(() => undefined).finally(() => running.delete(settled));
        running.add(settled);
        return result;
      },
    });
    return definition.name;
  }

  async function stop(): Promise<void> {
    while (running.size > 0) await Promise.all(running);
    for (const cleanup of cleanups.splice(0).reverse()) {
      await (async () => cleanup())().catch((error: unknown) =>
        warn(`A cleanup in ${path} failed: ${messageOf(error)}`),
      );
    }
  }

  const values = exports.flatMap(([name, value]) => [value].flat().map((item) => [name, item] as const));
  try {
    for (const toolset of new Set(values.map(([, value]) => value).filter(isLocalToolset))) {
      const resources = await toolset.setup?.();
      cleanups.push(() => toolset.cleanup?.(resources));
      const members = typeof toolset.tools === 'function' ? toolset.tools(resources) : toolset.tools;
      const { name, description } = toolset;
      const names = members.map((tool, index) =>
        add(tool, `${path} (toolset ${name}, tool ${index + 1})`, toolset),
      );
      toolsets.push({ name, description, origin: path, tools: names });
    }
    for (const [name, value] of values) if (isTool(value)) add(value, `${path} (export ${name})`);
  } catch (error) {
    await stop();
    throw error;
  }
  return { tools: [...tools.values()], toolsets, stop };
}

type MaybeTool = Partial<ServedTool> & { name?: unknown; type?: unknown; build?: () => MaybeTool };

/** Also what only looks like one, such as a builder that was given no handler, so that it is reported. */
function isTool(value: unknown): value is MaybeTool {
  if (typeof value !== 'object' || value === null) return false;
  const { definition, name, type } = value as MaybeTool;
  return (
    typeof definition?.name === 'string' ||
    (type === 'client' && typeof name === 'string') ||
    isBuilder(value)
  );
}

function isBuilder(value: object): boolean {
  return 'build' in value && 'handler' in value;
}

function checked(value: unknown, origin: string): ServedTool {
  if (!isTool(value)) throw new DefinitionError(`What stands in ${origin} is not a tool.`);
  const built = isBuilder(value) ? (value.build?.() ?? value) : value;
  const name = built.definition?.name ?? built.name;
  if (!built.definition || typeof built.handler !== 'function') {
    throw new DefinitionError(
      `The tool ${name} in ${origin} has no handler. End its definition with .handler(...).`,
    );
  }
  return built as ServedTool;
}
