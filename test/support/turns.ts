import type { Client } from './client.js';

/** One of Anthropic's `tool_use` blocks. */
export function toolUse(name: string, input: unknown = {}, id = `toolu_${name}`) {
  return { type: 'tool_use', id, name, input };
}

/** Posts a model's turn, by default in Anthropic's format, and gives the batch once it is final or needs someone. */
export async function postTurn(client: Client, calls: unknown[], fields: Record<string, unknown> = {}) {
  const { until = 'pending_approval,awaiting_result', ...rest } = fields;
  const request = client.post('/v1/batches', { format: 'anthropic', calls, ...rest });
  return (await request.query(until ? { wait: 40, until } : { wait: 40 }).expect(201)).body;
}

export function finished(client: Client, batch: { id: string }) {
  return client.read(`/v1/batches/${batch.id}?wait=40`);
}

/** The names under which a model is offered tools. `query` adds parameters: `&select=safe`. */
export async function offeredNames(client: Client, query = '') {
  const { tools } = await client.read(`/v1/catalog?format=anthropic${query}`);
  return tools.map(({ name }) => name);
}

export async function newSession(client: Client, fields: Record<string, unknown> = {}) {
  return (await client.post('/v1/sessions', fields).expect(201)).body;
}
