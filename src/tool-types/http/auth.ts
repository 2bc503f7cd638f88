import { CallFailure } from '../../contract/call-error.js';
import type { FieldError } from '../../contract/problem.js';
import type { Auth } from '../../contract/tool-configs/auth.js';
import {
  accessToken,
  type CredentialSource,
  doubtToken,
} from '../../credentials/connections/access-token.js';
import { escapeUrl, isHeaderName } from './escape.js';
import { MASK } from './secret-references.js';

/** The parts of a request that may carry a credential. Header names are in lower case. */
export interface Addressed {
  url: URL;
  headers: Record<string, string>;
}

export type { CredentialSource };

type AuthField = Exclude<keyof Auth, 'type'>;

const KEY_PLACES = ['header', 'query', 'cookie'] as const;

const FIELDS: Record<Auth['type'], { required: AuthField[]; optional: readonly AuthField[] }> = {
  bearer: { required: ['secret'], optional: [] },
  api_key: { required: ['secret'], optional: KEY_PLACES },
  basic: { required: ['username', 'secret'], optional: [] },
  credential: { required: ['provider'], optional: [] },
  integration: { required: ['provider'], optional: ['integration_id'] },
};

/** What is wrong with an `auth` that fits its wire shape. `pointer` is where it stands in the request. */
export function checkAuth(auth: Auth | undefined, pointer: string): FieldError[] {
  if (!auth) return [];
  const { required, optional } = FIELDS[auth.type];
  const errors: FieldError[] = [];
  const fault = (field: string, detail: string): void => {
    errors.push({ pointer: `${pointer}/${field}`, detail });
  };
  const known: string[] = ['type', ...required, ...optional];
  for (const field of required) {
    if (auth[field] === undefined) fault(field, `Auth of type ${auth.type} needs "${field}".`);
  }
  for (const field of Object.keys(auth)) {
    if (!known.includes(field)) fault(field, `Auth of type ${auth.type} takes only ${known.join(', ')}.`);
  }
  const [, second] = KEY_PLACES.filter((place) => auth[place] !== undefined);
  if (second) fault(second, 'An API key goes in one place: give only one of header, query and cookie.');
  for (const place of ['header', 'cookie'] as const) {
    if (!isHeaderName(auth[place] ?? place)) fault(place, `This is not a valid ${place} name.`);
  }
  if (auth.username?.includes(':')) fault('username', 'A user name for basic auth cannot hold a colon.');
  return errors;
}

/** Adds the credential to the request. It throws a `CallFailure` if there is none for this destination. */
export async function authenticate(
  request: Addressed,
  auth: Auth | undefined,
  source: CredentialSource,
): Promise<void> {
  if (!auth) return;
  const { secrets } = source;
  const { provider } = auth;
  if (provider) return attach(request, auth, await accessToken(source, { ...auth, provider }, request.url));
  if (auth.secret === undefined) throw new CallFailure('authorization', 'The auth names no secret.');
  const secret = (await secrets.read(auth.secret, request.url)).trim();
  const credential =
    auth.type === 'basic'
      ? secrets.remember(Buffer.from(`${auth.username}:${secret}`).toString('base64'))
      : secret;
  attach(request, auth, credential);
}

/** Call it when the target answers 401, so that a connection's token is renewed before its next use. */
export async function noteRefusal(auth: Auth | undefined, source: CredentialSource): Promise<void> {
  // The call's own failure must be reported whatever happens here.
  if (auth?.provider) await doubtToken(source, { ...auth, provider: auth.provider }).catch(() => {});
}

/** Shows where the credential will go, without reading it. */
export function maskAuth(request: Addressed, auth: Auth | undefined): void {
  if (auth) attach(request, auth, MASK);
}

export function addCookie(headers: Record<string, string>, cookie: string): void {
  headers.cookie = headers.cookie ? `${headers.cookie}; ${cookie}` : cookie;
}

function attach({ url, headers }: Addressed, auth: Auth, credential: string): void {
  if (auth.type !== 'api_key') {
    headers.authorization = `${auth.type === 'basic' ? 'Basic' : 'Bearer'} ${credential}`;
  } else if (auth.query !== undefined) {
    url.search += `${url.search ? '&' : ''}${escapeUrl(auth.query)}=${escapeUrl(credential)}`;
  } else if (auth.cookie !== undefined) {
    addCookie(headers, `${auth.cookie}=${credential}`);
  } else {
    headers[(auth.header ?? 'x-api-key').toLowerCase()] = credential;
  }
}
