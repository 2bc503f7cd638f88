// Stores the runner's tools on the server, without undoing what an admin has set on them.
import type { Tool } from '../contract/tools.js';
import { parseStored, stringifyJson } from '../json/index.js';
import type { LocalDefinition } from './local-tool.js';
import type { Log } from './log.js';
import { type Server, statusOf } from './server.js';

/** For each field that only an admin may loosen, its values from the least strict to the most. */
const STRICTNESS = {
  risk: ['safe', 'caution', 'dangerous', 'blocked'],
  require_approval: [false, true],
  idempotent: [true, false],
  hidden: [false, true],
} as const;

type Guarded = keyof typeof STRICTNESS;
type Guards = Partial<Pick<Tool, Guarded>>;

const UNSTATED: Required<Guards> = {
  risk: 'caution',
  require_approval: false,
  idempotent: false,
  hidden: false,
};
const GUARDED = Object.keys(STRICTNESS) as Guarded[];

function strictness(tool: Guards, field: Guarded): number {
  return (STRICTNESS[field] as readonly unknown[]).indexOf(tool[field] ?? UNSTATED[field]);
}

export async function registerTool(
  server: Server,
  log: Log,
  given: LocalDefinition,
  signal: AbortSignal,
): Promise<void> {
  // Through JSON, which drops what is undefined.
  const declared = parseStored<LocalDefinition>(stringifyJson(given));
  const stored = await server.readTool(declared.name, signal);
  try {
    await (stored ? update(server, log, declared, stored, signal) : create(server, declared, signal));
  } catch (error) {
    // An admin, or another runner of this subject, changed it in between.
    if (statusOf(error) !== 412) throw error;
    await registerTool(server, log, given, signal);
  }
}

async function create(server: Server, declared: LocalDefinition, signal: AbortSignal): Promise<void> {
  await server.writeTool(declared, undefined, signal).catch((error: unknown) => {
    if (statusOf(error) !== 403) throw error;
    // A deleted tool of this name was stricter. For a field that is left out, the server keeps the stricter value.
    const lenient: string[] = GUARDED.filter((field) => strictness(declared, field) <= strictness({}, field));
    const rest = Object.entries(declared).filter(([field]) => !lenient.includes(field));
    return server.writeTool(Object.fromEntries(rest) as LocalDefinition, undefined, signal);
  });
}

async function update(
  server: Server,
  log: Log,
  declared: LocalDefinition,
  stored: Tool,
  signal: AbortSignal,
): Promise<void> {
  // It may be of another type or another runner's; then the server refuses, and says why.
  const merged = { ...(stored.type === 'client' && stored), ...declared };
  let history: Tool[] | undefined;
  for (const field of GUARDED) {
    const wanted = strictness(declared, field);
    const value = declared[field] ?? UNSTATED[field];
    let keep = wanted <= strictness(stored, field);
    if (!keep) {
      // If the tool has been this strict before, an admin has lifted that. If not, the definition is newly stricter.
      history ??= await server.readToolVersions(declared.name, signal);
      keep = history.some((version) => strictness(version, field) >= wanted);
    }
    if (keep && value !== stored[field]) {
      log.info(
        `${declared.name} keeps ${field}: ${stored[field]} as the server has it; its definition says ${value}.`,
      );
    }
    Object.assign(merged, { [field]: keep ? stored[field] : value });
  }
  // Written even if nothing differs, so that another runner's tool of this name is refused.
  await server.writeTool(merged, stored.version, signal);
}
