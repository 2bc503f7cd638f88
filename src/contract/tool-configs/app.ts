import { type Static, Type } from '@sinclair/typebox';
import { publishedRef } from '../published.js';
import { anyObject, closed, label, named } from '../shapes.js';

export const AppConfig = named(
  'AppConfig',
  closed({
    ref: publishedRef('The app to run.'),
    function: Type.Optional(label({ default: 'run' })),
    setup: Type.Optional(
      anyObject({
        description:
          'Values for the app that the model neither sees nor sets. Each is encrypted and reads back as `"***"`, ' +
          'which on PUT keeps it. A string may hold `${{secrets.NAME}}`.',
      }),
    ),
    input: Type.Optional(anyObject({ description: 'Defaults for arguments. The model may override them.' })),
    session_enabled: Type.Optional(
      Type.Boolean({ description: 'The model may pass `session`, and sees `session_id` in the result.' }),
    ),
  }),
);
export type AppConfig = Static<typeof AppConfig>;
