import { type Static, Type } from '@sinclair/typebox';
import { echoedVersionFields, PublishedVersion } from './published.js';
import { choice, closed, JsonSchema, label, named, resourceName } from './shapes.js';

const description = Type.Optional(Type.String({ maxLength: 10_000 }));

export const AppFunction = named(
  'AppFunction',
  closed({ description, input_schema: Type.Optional(JsonSchema), output_schema: Type.Optional(JsonSchema) }),
);
export type AppFunction = Static<typeof AppFunction>;

const appFields = {
  runtime: choice(['javascript', 'inference.sh']),
  description,
  functions: Type.Optional(
    Type.Object(
      {},
      {
        additionalProperties: AppFunction,
        maxProperties: 200,
        description: 'By name. The default is one function, `run`, that takes any object.',
      },
    ),
  ),
  setup_schema: Type.Optional(JsonSchema),
  source: Type.Optional(
    Type.String({
      maxLength: 2 * 1024 * 1024,
      description: 'For `javascript`: an ES module that exports each function as `(input, ctx)`.',
    }),
  ),
  allowed_hosts: Type.Optional(
    Type.Array(label(), {
      maxItems: 100,
      description:
        'For `javascript`: what `ctx.fetch` may reach, such as `api.example.com` or `*.example.com:8443`.',
    }),
  ),
  remote_ref: Type.Optional(label({ description: "For `inference.sh`: the app's name at that service." })),
  secret: Type.Optional(
    resourceName({ description: 'For `inference.sh`: the secret that holds the API key.' }),
  ),
  base_url: Type.Optional(
    label({ maxLength: 2048, description: 'For `inference.sh`: another address of its API.' }),
  ),
};

export const AppInput = named(
  'AppInput',
  closed(
    { ...appFields, ...echoedVersionFields },
    {
      examples: [
        {
          runtime: 'javascript',
          source: 'export const run = ({ text }) => ({ words: text.split(/\\s+/).length });',
          functions: {
            run: {
              input_schema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
            },
          },
        },
      ],
    },
  ),
);
export type AppInput = Static<typeof AppInput>;

export const App = named('App', Type.Object({ ...PublishedVersion.properties, ...appFields }));
export type App = Static<typeof App>;
