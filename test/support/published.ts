import type { Client } from './client.js';
import type { TestTenant } from './tenant.js';

type Fields = Record<string, unknown>;

/** Publishes JavaScript as `test/<name>`, and makes a tool of that name. `app` adds to the tool's config. */
export async function appTool(
  tenant: TestTenant,
  name: string,
  source: string,
  { published, app, ...definition }: { published?: Fields; app?: Fields } & Fields = {},
) {
  await tenant.admin
    .put(`/v1/apps/test/${name}`, { runtime: 'javascript', source, ...published })
    .expect(201);
  return tenant.tool(name, { type: 'app', app: { ref: `test/${name}@latest`, ...app }, ...definition });
}

/** Publishes an agent as `test/<name>`, and makes a tool of that name. */
export async function agentTool(tenant: TestTenant, name: string, agent: Fields, definition: Fields = {}) {
  await tenant.admin
    .put(`/v1/agents/test/${name}`, { instructions: 'Do the task.', tools: true, ...agent })
    .expect(201);
  return tenant.tool(name, { type: 'agent', agent: { ref: `test/${name}@latest` }, ...definition });
}

/** Makes a call and gives it once it is final, through any `awaiting_result` between its steps. */
export function finished(client: Client, tool: string, args: unknown = {}, fields: Fields = {}) {
  return client.call(tool, args, { ...fields, until: '' });
}
