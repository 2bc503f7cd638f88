import { ALWAYS_AVAILABLE } from '../tool-types/internal/index.js';
import type { StoredTool } from './catalog.js';
import { DEFAULTS } from './definition.js';

/** The built-ins with which a model fetches a result. They need no import, and no selector removes them. */
export const ALWAYS_AVAILABLE_TOOLS: readonly StoredTool[] = ALWAYS_AVAILABLE.map((builtin) => ({
  ...DEFAULTS,
  name: builtin.name,
  description: builtin.description,
  type: 'internal',
  category: builtin.category,
  risk: builtin.risk,
  idempotent: true,
  config: { category: builtin.category, operation: builtin.name },
  version: 0,
  updatedAt: new Date(0),
  size: 0,
}));

export function alwaysAvailableTool(name: string): StoredTool | undefined {
  return ALWAYS_AVAILABLE_TOOLS.find((tool) => tool.name === name);
}

/** True of those built-ins also once they are imported. */
export function escapesSelectors(tool: StoredTool): boolean {
  const { operation } = tool.config as { operation?: string };
  return tool.type === 'internal' && operation === tool.name && alwaysAvailableTool(tool.name) !== undefined;
}
