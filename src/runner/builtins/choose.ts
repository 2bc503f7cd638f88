import { normalizeSelector, selects } from '../../policy/selector.js';
import { messageOf } from '../../sdk/tool-error.js';
import type { LocalTool } from '../local-tool.js';
import type { Machine } from '../machine.js';
import { BUILTINS } from './index.js';

const DEFAULT_PROFILE = ['read_file', 'write_file', 'edit_file', 'insert_text', 'bash', 'grep', 'glob'];

/** Profiles are toolsets, so they mix with other terms: `default,!bash`. */
const PROFILES = new Map<string, true | string[]>([
  ['full', true],
  ['default', DEFAULT_PROFILE.map((name) => `tool:${name}`)],
  ['none', []],
]);

/** The built-in tools that the config's `tools` selects. */
export function chooseBuiltins(machine: Machine): LocalTool[] {
  const all = BUILTINS.map((make) => make(machine));
  const vocabulary = {
    tools: new Set(all.map(({ definition }) => definition.name)),
    categories: new Set(all.map(({ definition }) => definition.category)),
    toolsets: new Set(PROFILES.keys()),
  };
  const usual = {
    cost_tier: 'free',
    enabled: true,
    hidden: false,
    require_approval: false,
    idempotent: false,
  } as const;
  try {
    const selector = normalizeSelector(machine.config.tools.join(','), vocabulary, { pointer: '' });
    return all.filter(({ definition }) => selects(selector, { ...usual, ...definition }, PROFILES));
  } catch (error) {
    throw new Error(`The choice of tools is invalid: ${messageOf(error)}`);
  }
}
