import { Type } from '@sinclair/typebox';
import { closed, label } from '../../../contract/shapes.js';
import { defineBuiltin } from '../builtin.js';

const DEFAULT_SECONDS = 3600;

export const requestPermissions = defineBuiltin({
  name: 'request_permissions',
  category: 'permissions',
  description:
    'Asks a person to let you use some tools for the rest of this session without approval of each call. ' +
    'Use it before many calls that would each be held.',
  risk: 'caution',
  repeatable: true,
  alwaysAsks: true,
  needsSession: true,
  input: closed({
    tools: Type.Array(label(), { minItems: 1, maxItems: 50, description: "The tools' names." }),
    reason: Type.Optional(Type.String({ maxLength: 2000, description: 'Why you need them.' })),
    expires_in: Type.Optional(
      Type.Integer({
        minimum: 1,
        maximum: 86_400,
        default: DEFAULT_SECONDS,
        description: 'For how many seconds.',
      }),
    ),
  }),
  preview: ({ tools, reason, expires_in = DEFAULT_SECONDS }) => ({
    kind: 'arguments',
    text: [
      `For ${expires_in} seconds, this session may call these tools, with any arguments, without being held:`,
      ...tools.map((tool) => `- ${tool}`),
      'Rules about arguments, and quorums above 1, still hold calls.',
      ...(reason ? ['', `The model's reason: ${JSON.stringify(reason)}`] : []),
    ].join('\n'),
  }),
  async run({ args, host }) {
    const grants = await host.grantSession(args.tools, args.expires_in ?? DEFAULT_SECONDS);
    const granted = await Promise.all(args.tools.map(async (name) => (await host.findTool(name))?.name));
    const notGranted = args.tools.filter((_, index) => !grants.some(({ tool }) => tool === granted[index]));
    const warnings = notGranted.map(
      (name) => `${name} got no grant: it is unknown, needs none, or is beyond this reviewer.`,
    );
    return { kind: 'result', value: { grants, not_granted: notGranted }, warnings };
  },
});
