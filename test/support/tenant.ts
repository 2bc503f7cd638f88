import { randomUUID } from 'node:crypto';
import { Client, requiring } from './client.js';

type Fields = Record<string, unknown>;

export interface TenantOptions {
  /** `egress_allow` opens 127.0.0.1 unless it is given here. */
  limits?: Fields;
}

/** A tenant of one test's own, with a key of each role. The subjects are `agent`, `reviewer` and `runner`. */
export class TestTenant {
  constructor(
    readonly id: string,
    readonly operator: Client,
    readonly admin: Client,
    readonly agent: Client,
    readonly reviewer: Client,
    readonly runner: Client,
  ) {}

  get url(): string {
    return this.admin.url;
  }

  /** Makes one more key: `key({ role: 'reviewer', subject: 'ada', groups: ['finance'] })`. */
  key(fields: Fields): Promise<Client> {
    return createKey(this.admin, fields);
  }

  /** Stores a tool, and gives it as the API does. Without a `type` it is a client tool. */
  async tool(name: string, definition: Fields = {}) {
    const tool = { name, description: `The ${name} tool.`, type: 'client', ...definition };
    const body = tool.type === 'client' ? { client: {}, ...tool } : tool;
    return (await succeeded(this.admin.put(`/v1/tools/${name}`, body))).body;
  }

  /** Stores a `call` tool that POSTs to `/<name>` on the target. `definition.call` adds to its config. */
  httpTool(name: string, target: { url: string }, { call, ...definition }: Fields = {}) {
    const config = { url: `${target.url}/${name}`, ...(call as Fields) };
    return this.tool(name, { type: 'call', call: config, ...definition });
  }

  async secret(name: string, value: string, fields: Fields = {}): Promise<void> {
    await succeeded(this.admin.put(`/v1/secrets/${name}`, { value, ...fields }));
  }

  async policy(policy: Fields) {
    return (await succeeded(this.admin.put('/v1/policy', policy))).body;
  }
}

function succeeded(request: ReturnType<Client['put']>) {
  return requiring(request, 'success', (response) => response.ok);
}

async function createKey(admin: Client, fields: Fields): Promise<Client> {
  const { body } = await admin.post('/v1/keys', fields).expect(201);
  return new Client(admin.url, body.key, body.id);
}

export async function createTenantWith(operator: Client, options: TenantOptions = {}): Promise<TestTenant> {
  const limits = { egress_allow: ['127.0.0.1'], ...options.limits };
  const { body } = await operator.post('/v1/tenants', { name: `test-${randomUUID()}`, limits }).expect(201);
  const admin = new Client(operator.url, body.admin_key);
  const keyFor = (role: string) => createKey(admin, { role, subject: role });
  const keys = await Promise.all([keyFor('agent'), keyFor('reviewer'), keyFor('runner')]);
  return new TestTenant(body.id, operator, admin, ...keys);
}
