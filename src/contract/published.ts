// What apps and agents have in common: a name in a namespace, and immutable versions.
import { type Static, type TString, Type } from '@sinclair/typebox';
import { closed, named, pageQuery, timestamp } from './shapes.js';

const PART = '[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}';
const part = Type.String({ pattern: `^${PART}$` });
const MAX_VERSION = 999_999_999;

export function publishedRef(description: string): TString {
  return Type.String({
    pattern: `^${PART}/${PART}(@(latest|[1-9][0-9]{0,8}))?$`,
    description: `${description} \`namespace/name@latest\`, or \`@3\` for one version.`,
    examples: ['acme/helper@latest'],
  });
}

export const PublishedParams = closed({ namespace: part, name: part });
export type PublishedParams = Static<typeof PublishedParams>;

export const PublishedVersionParams = closed({
  ...PublishedParams.properties,
  version: Type.Integer({ minimum: 1, maximum: MAX_VERSION }),
});

export const PublishedQuery = closed({ namespace: Type.Optional(part), ...pageQuery });
export type PublishedQuery = Static<typeof PublishedQuery>;

export const PublishedVersion = named(
  'PublishedVersion',
  Type.Object({
    namespace: Type.String({ readOnly: true }),
    name: Type.String({ readOnly: true }),
    version: Type.Integer({ readOnly: true }),
    ref: Type.String({
      readOnly: true,
      description: 'Names exactly this version.',
      examples: ['acme/helper@3'],
    }),
    created_by: Type.String({ readOnly: true }),
    created_at: timestamp({ readOnly: true }),
  }),
);
export type PublishedVersion = Static<typeof PublishedVersion>;

/** A PUT may carry these, so that what a GET returns can be sent back. */
export const echoedVersionFields = Type.Partial(PublishedVersion).properties;
