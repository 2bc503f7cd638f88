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

/** For `Client.call`: wait until the call is final, through any `awaiting_result` between its steps. */
export const TO_THE_END = { until: '' };
