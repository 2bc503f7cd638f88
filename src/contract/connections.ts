import { type Static, Type } from '@sinclair/typebox';
import { choice, closed, label, named, nullable, pageQuery, resourceName, timestamp } from './shapes.js';

const url = (description: string) => Type.Optional(Type.String({ maxLength: 2048, description }));

const parameters = (description: string) =>
  Type.Optional(
    Type.Record(Type.String(), Type.String({ maxLength: 2048 }), { maxProperties: 32, description }),
  );

const grant = choice(['authorization_code', 'client_credentials'], {
  description: 'With `authorization_code`, the default, each user connects an account of their own.',
});

const fields = {
  issuer: url('Where the endpoints are discovered, if `token_url` is not given.'),
  authorization_url: url('The page on which a user consents.'),
  token_url: url('The token endpoint.'),
  revocation_url: url('Told when a connection is deleted.'),
  client_id: label({ maxLength: 1024 }),
  client_secret: Type.Optional(
    Type.String({
      minLength: 1,
      maxLength: 4096,
      description:
        'A literal, or `${{secrets.NAME}}`. A literal reads back as `***`, ' +
        "which keeps it for as long as the endpoints' origins stay the same.",
    }),
  ),
  client_auth: Type.Optional(
    choice(['basic', 'post'], { description: 'How the secret is sent. Default: `basic`.' }),
  ),
  scopes: Type.Optional(Type.Array(Type.String({ pattern: '^[!-~]{1,256}$' }), { maxItems: 100 })),
  authorization_params: parameters('Added to the consent URL, such as `access_type: offline`.'),
  token_params: parameters('Added to token requests, such as `audience`.'),
  hosts: Type.Optional(
    Type.Array(label(), { maxItems: 100, description: 'The only hosts that its tokens may be sent to.' }),
  ),
};

const redirectUri = Type.String({ readOnly: true, description: 'Register this with the provider.' });

export const ProviderInput = named(
  'ProviderInput',
  closed(
    {
      ...fields,
      grant: Type.Optional(grant),
      name: Type.Optional(resourceName({ readOnly: true })),
      redirect_uri: Type.Optional(redirectUri),
      version: Type.Optional(Type.Integer({ readOnly: true })),
      updated_at: Type.Optional(timestamp({ readOnly: true })),
    },
    {
      examples: [
        {
          authorization_url: 'https://accounts.example.com/authorize',
          token_url: 'https://accounts.example.com/token',
          client_id: 'toolbooth',
          client_secret: '${{secrets.CALENDAR_CLIENT_SECRET}}',
          scopes: ['calendar.read'],
        },
      ],
    },
  ),
);
export type ProviderInput = Static<typeof ProviderInput>;

export const Provider = named(
  'Provider',
  Type.Object({
    name: Type.String(),
    grant,
    ...fields,
    redirect_uri: redirectUri,
    version: Type.Integer(),
    updated_at: timestamp(),
  }),
);
export type Provider = Static<typeof Provider>;

const status = choice(['pending', 'active', 'expired'], {
  description: '`pending` until the user consents; `expired` once the provider refuses to renew it.',
});

const connectionFields = {
  id: Type.String(),
  provider: Type.String(),
  user_id: nullable(Type.String(), { description: "Null for the tenant's own." }),
  status,
  scopes: Type.Array(Type.String()),
  expires_at: nullable(timestamp(), { description: 'When the present access token ends.' }),
  created_at: timestamp(),
  updated_at: timestamp(),
};

export const Connection = named('Connection', Type.Object(connectionFields));
export type Connection = Static<typeof Connection>;

export const ConnectionInput = named(
  'ConnectionInput',
  closed(
    {
      provider: resourceName(),
      user_id: Type.Optional(label({ description: "Without it, the connection is the tenant's own." })),
    },
    { examples: [{ provider: 'calendar', user_id: 'user_42' }] },
  ),
);
export type ConnectionInput = Static<typeof ConnectionInput>;

export const NewConnection = named(
  'NewConnection',
  Type.Object({
    ...connectionFields,
    authorize_url: nullable(Type.String(), {
      description: 'Send the user here. Null for client credentials, which need no consent.',
    }),
  }),
);
export type NewConnection = Static<typeof NewConnection>;

export const ConnectionQuery = closed({
  provider: Type.Optional(resourceName()),
  user_id: Type.Optional(label()),
  status: Type.Optional(status),
  ...pageQuery,
});
export type ConnectionQuery = Static<typeof ConnectionQuery>;
