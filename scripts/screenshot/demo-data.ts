// A tenant in the middle of its day, for screenshots and for the accessibility test.
import { Toolbooth, type ToolInput } from '../../src/sdk/index.js';

const object = (properties: object): object => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
});
const text = { type: 'string' };

function toolsAt(shop: string): ToolInput[] {
  const client = (name: string, description: string, fields: object): ToolInput => ({
    name,
    description,
    type: 'client',
    ...fields,
  });
  return [
    {
      name: 'refund_order',
      description: 'Refunds all or part of an order to the card that paid for it.',
      type: 'call',
      risk: 'dangerous',
      cost_usd: 0.25,
      call: {
        url: `${shop}/orders/{{args.order}}/refunds`,
        auth: { type: 'bearer', secret: 'SHOP_TOKEN' },
        input_schema: object({
          order: text,
          cents: { type: 'integer', minimum: 1, description: 'The amount, in cents.' },
          cause: { enum: ['damaged', 'late', 'duplicate'] },
        }),
      },
    },
    {
      name: 'find_order',
      description: 'Reads an order.',
      type: 'call',
      risk: 'safe',
      cost_usd: 0.002,
      call: { method: 'GET', url: `${shop}/orders/{{args.order}}` },
    },
    { name: 'book_courier', description: 'Books a pick-up.', type: 'call', call: { url: `${shop}/courier` } },
    client('send_email', 'Sends an email to a customer.', {
      require_approval: true,
      client: { input_schema: object({ to: text, subject: text }) },
    }),
    client('run_command', 'Runs a shell command on the build host.', {
      risk: 'dangerous',
      runner: 'build-host',
      client: { preview: 'command' },
    }),
    client('change_plan', 'Moves an account to another plan.', { require_approval: true }),
  ];
}

const POLICY = {
  rules: [
    {
      name: 'large-refunds',
      tools: ['tool:refund_order'],
      when: 'args.cents > 10000',
      effect: 'ask' as const,
      reason: 'Refunds above $100 need two reviewers.',
      approval: { quorum: 2, expires_in: 2700 },
    },
    { name: 'small-refunds', tools: ['tool:refund_order'], effect: 'allow' as const },
    {
      name: 'commands',
      tools: ['tool:run_command'],
      effect: 'ask' as const,
      approval: { expires_in: 4 * 3600 },
    },
  ],
};

/** The status with which the shop answers a path. A 504 leaves the outcome unknown. */
export function shopStatus(path: string): number {
  return path.includes('courier') ? 504 : path.includes('missing') ? 404 : 200;
}

/** Fills the tenant, and gives the console's pages by name. */
export async function fillTenant(
  url: string,
  adminKey: string,
  shop: string,
): Promise<Record<string, string>> {
  const admin = new Toolbooth({ url, key: adminKey });
  const as = async (role: 'agent' | 'reviewer', subject: string): Promise<Toolbooth> =>
    new Toolbooth({ url, key: (await admin.keys.create({ role, subject })).key });
  const [support, deploy, billing, lead] = await Promise.all([
    as('agent', 'support-bot'),
    as('agent', 'deploy-bot'),
    as('agent', 'billing-bot'),
    as('reviewer', 'support-lead'),
  ]);
  await admin.secrets.put('SHOP_TOKEN', { value: 'demo-shop-token' });
  await admin.imports.tools(toolsAt(shop));
  await admin.imports.builtins({ select: ['tool:ask_user', 'tool:todo_write'] });
  await admin.tools.put({ ...(await admin.tools.get('refund_order')), timeout: 20 });
  await admin.policy.put(POLICY);
  await admin.mcpServers.put('tracker', { url: `${shop}/mcp` });
  await admin.providers.put('calendar', {
    authorization_url: `${shop}/authorize`,
    token_url: `${shop}/token`,
    client_id: 'toolbooth',
    scopes: ['calendar.read'],
  });
  await admin.connections.create({ provider: 'calendar', user_id: 'customer-2214' });

  const session_id = (await support.sessions.create({ user_id: 'customer-2214' })).id;
  const found = await support.calls.run({ tool: 'find_order', session_id, arguments: { order: 'A-10482' } });
  await support.calls.run({ tool: 'find_order', arguments: { order: 'missing' } });
  const unsettled = await support.calls.run({ tool: 'book_courier', arguments: { order: 'A-10391' } });
  const refund = await support.calls.create({
    tool: 'refund_order',
    session_id,
    arguments: { order: 'A-10482', cents: 24_900, cause: 'damaged' },
    reason:
      'The espresso machine arrived with a cracked boiler, and the customer does not want a replacement.',
  });
  await support.calls.run({
    tool: 'todo_write',
    session_id,
    arguments: { todos: [{ content: 'Refund the order', status: 'in_progress' }] },
  });
  await lead.approvals.approve(refund.id, { comment: 'The photos show the damage.' });
  await deploy.calls.create({
    tool: 'run_command',
    arguments: { command: 'kubectl rollout restart deploy/checkout' },
  });
  await support.calls.create({
    tool: 'send_email',
    arguments: { to: 'orders@example.com', subject: 'Your replacement has shipped' },
  });
  await billing.calls.create({ tool: 'change_plan', arguments: { account: 'acct-771', plan: 'enterprise' } });
  const granted = await billing.calls.create({
    tool: 'change_plan',
    arguments: { account: 'acct-12', plan: 'team' },
  });
  await lead.approvals.approve(granted.id, {
    remember: { scope: 'subject', match: 'exact', expires_in: 86_400 },
  });
  const question = await support.calls.create(
    {
      tool: 'ask_user',
      arguments: { question: 'Which warehouse takes the return?', options: ['North', 'South'] },
    },
    { wait: 30, until: ['awaiting_result'] },
  );

  return {
    inbox: `approvals/${refund.id}`,
    question: `questions/${question.id}`,
    unsettled: `unsettled/${unsettled.id}`,
    calls: 'calls',
    call: `calls/${found.id}`,
    session: `sessions/${session_id}`,
    tools: 'tools',
    tool: 'tools/refund_order',
    versions: 'tools/refund_order/versions',
    try: 'tools/refund_order/try',
    policy: 'policy',
    grants: 'policy/grants',
    overview: 'overview',
    keys: 'settings',
    secrets: 'settings/secrets',
    notifications: 'settings/notifications',
    connections: 'settings/connections',
  };
}
