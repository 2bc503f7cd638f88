import type { Database } from '../db/database.js';
import { SessionState, type StateOwner } from './state.js';

export const ACTIVATED_TOOLS = 'activated_tools';

/** The deferred tools that `tool_search` has put on offer in a session. */
export async function activatedTools(
  db: Database,
  tenantId: string,
  owner: StateOwner,
): Promise<Set<string>> {
  if (owner.sessionId === null) return new Set();
  return new Set(asNames(await new SessionState(db, tenantId, owner, ACTIVATED_TOOLS).get('names')));
}

export async function activateTools(
  db: Database,
  tenantId: string,
  owner: StateOwner,
  names: string[],
): Promise<void> {
  const state = new SessionState(db, tenantId, owner, ACTIVATED_TOOLS);
  await state.update('names', (current) => [...new Set([...asNames(current), ...names])]);
}

function asNames(stored: unknown): string[] {
  return Array.isArray(stored) ? stored : [];
}
