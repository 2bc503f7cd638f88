import type { SessionStateView } from '../contract/sessions.js';
import type { Spliced } from '../contract/shapes.js';
import type { Database, Rows } from '../db/database.js';
import { JsonText, setOwn } from '../json/index.js';
import { ACTIVATED_TOOLS } from './activated-tools.js';

/** The built-ins' namespaces. A plan and a todo list are each one value, under `WHOLE`. */
export const MEMORY = 'memory';
export const PLAN = 'plan';
export const TODOS = 'todos';
export const SKILLS = 'skills';
export const WHOLE = 'current';

/** Everything that a session holds. */
export async function sessionOverview(
  db: Database,
  session: Rows.Session,
): Promise<Spliced<SessionStateView>> {
  const rows = await db.prisma.sessionState.findMany({
    where: { tenant_id: session.tenant_id, session_id: session.id },
    orderBy: [{ namespace: 'asc' }, { key: 'asc' }],
  });
  const namespaces = new Map<string, Record<string, JsonText>>();
  for (const { namespace, key, value } of rows) {
    const values = namespaces.get(namespace) ?? {};
    setOwn(values, JSON.parse(key), new JsonText(value));
    namespaces.set(namespace, values);
  }
  const {
    [ACTIVATED_TOOLS]: activated,
    [MEMORY]: memory = {},
    [PLAN]: plan,
    [TODOS]: todos,
    [SKILLS]: skills = {},
    ...apps
  } = Object.fromEntries(namespaces);
  return {
    activated_tools: activated?.names ?? [],
    memory,
    plan: plan?.[WHOLE] ?? null,
    todos: todos?.[WHOLE] ?? [],
    skills,
    apps,
  };
}
