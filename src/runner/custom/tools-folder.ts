// `.toolbooth/tools`: found at start-up, and loaded again as its files change.
import { mkdir, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, ToolError } from '../../sdk/tool-error.js';
import type { LocalTool } from '../local-tool.js';
import type { Log } from '../log.js';
import { OWN_FOLDER } from '../workspace/workspace.js';
import {
  DefinitionError,
  loadToolFile,
  type StartedFile,
  startToolFile,
  type ToolsetMembers,
} from './tool-file.js';

const TOOLS_FOLDER = `${OWN_FOLDER}/tools`;
const SOURCE = /\.[cm]?[jt]s$/;
const NOT_TOOLS = /(^|\/)_|\.(d|test|spec)\.[cm]?[jt]s$/;
const DEEPEST_FOLDER = 8;

interface Entry {
  /** What the file offered when it last started. It stays on offer while the file is broken. */
  offered: StartedFile;
  /** What serves its calls. During a reload they wait on this. */
  serving: Promise<StartedFile | undefined>;
}

export class ToolsFolder {
  private readonly entries = new Map<string, Entry>();
  private stamps = new Map<string, string>();

  constructor(
    private readonly root: string,
    private readonly log: Log,
  ) {}

  get tools(): LocalTool[] {
    return [...this.entries].flatMap(([path, { offered }]) =>
      offered.tools.map((tool): LocalTool => ({ ...tool, run: (...args) => this.run(path, tool, args) })),
    );
  }

  get toolsets(): ToolsetMembers[] {
    return [...this.entries.values()].flatMap(({ offered }) => offered.toolsets);
  }

  async open(): Promise<void> {
    await mkdir(join(this.root, TOOLS_FOLDER), { recursive: true });
    this.stamps = new Map(await this.scan(TOOLS_FOLDER));
    for (const path of [...this.stamps.keys()].filter(isToolFile)) {
      await this.load(path).catch((error: unknown) => {
        if (error instanceof DefinitionError) throw error;
        this.log.warn(`${path} is skipped: ${messageOf(error)}`);
      });
    }
  }

  /** Loads what has changed since the last look, and says whether anything had. */
  async refresh(): Promise<boolean> {
    const [before, now] = [this.stamps, new Map(await this.scan(TOOLS_FOLDER))];
    this.stamps = now;
    const all = [...new Set([...before.keys(), ...now.keys()])];
    const changed = all.filter((path) => before.get(path) !== now.get(path));
    // Any tool may import a file that holds none.
    for (const path of (changed.every(isToolFile) ? changed : all).filter(isToolFile)) {
      await (now.has(path) ? this.load(path) : this.unload(path)).catch((error: unknown) => {
        this.log.warn(`${path} was not reloaded: ${messageOf(error)}`);
      });
    }
    return changed.length > 0;
  }

  async close(): Promise<void> {
    await Promise.all([...this.entries.keys()].map((path) => this.unload(path)));
  }

  /** The old version is cleaned up before the new one is set up, since both may want one port or lock. */
  private async load(path: string): Promise<void> {
    const exports = await loadToolFile(join(this.root, path));
    const entry = this.entries.get(path);
    const old = entry?.serving;
    const starting = (async () => {
      await (await old)?.stop();
      return startToolFile(path, exports, this.log.warn);
    })();
    const serving = starting.catch(() => undefined);
    if (entry) entry.serving = serving;
    this.entries.set(path, { offered: await starting, serving });
  }

  private async unload(path: string): Promise<void> {
    const serving = this.entries.get(path)?.serving;
    this.entries.delete(path);
    await (await serving)?.stop();
  }

  private async run(
    path: string,
    { definition }: LocalTool,
    args: Parameters<LocalTool['run']>,
  ): Promise<unknown> {
    const file = await this.entries.get(path)?.serving;
    const tool = file?.tools.find((each) => each.definition.name === definition.name);
    if (!tool)
      throw new ToolError('dependency', `${definition.name} is not loaded. The runner's log says why.`);
    return tool.run(...args);
  }

  /** Each source file, with what would differ if it were saved again. */
  private async scan(folder: string, depth = 0): Promise<[string, string][]> {
    const names = await readdir(join(this.root, folder)).catch(() => []);
    const found: [string, string][] = [];
    for (const name of names.filter((each) => !each.startsWith('.') && each !== 'node_modules').sort()) {
      const path = `${folder}/${name}`;
      const stats = await stat(join(this.root, path)).catch(() => null);
      if (stats?.isDirectory() && depth < DEEPEST_FOLDER) found.push(...(await this.scan(path, depth + 1)));
      if (stats?.isFile() && SOURCE.test(name))
        found.push([path, `${stats.ino} ${stats.size} ${stats.mtimeMs}`]);
    }
    return found;
  }
}

function isToolFile(path: string): boolean {
  return !NOT_TOOLS.test(path);
}
