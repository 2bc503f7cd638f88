import { decodeProtectedHeader, errors, jwtVerify, SignJWT } from 'jose';
import type { Token } from '../contract/keys.js';
import type { Selector } from '../contract/policy.js';
import { invalidField, Problem } from '../contract/problem.js';
import type { Vault } from '../db/vault.js';
import { secondsFromNow } from '../runtime/time.js';

const PURPOSE = 'tokens';
const TOKEN_TYPE = 'toolbooth+jwt';
/** A type of its own, so that a process of release 0.1.0 refuses it, and does not give it its key's role. */
const END_USER_TOKEN_TYPE = 'toolbooth-user+jwt';
/** What most proxies allow for one header. */
const MAX_TOKEN_LENGTH = 8192;

const PINNED_TO_NOBODY =
  'This token is pinned to nobody, so it can see and act for every user that its key can. Give it a user_id or a session_id.';

export interface TokenClaims {
  tenant_id: string;
  key_id: string;
  session_id: string | null;
  user_id: string | null;
  tools?: Selector;
  /** As JSON text, in which large integers stay exact. */
  context?: string;
  approves?: true;
}

export async function signToken(vault: Vault, claims: TokenClaims, expiresIn: number): Promise<Token> {
  // Signing megabytes only to refuse them would hold up the event loop.
  if ((claims.context?.length ?? 0) > MAX_TOKEN_LENGTH) throw tooLong(claims);
  const expiry = Math.ceil(secondsFromNow(expiresIn).getTime() / 1000);
  const token = await new SignJWT({ ...claims })
    .setProtectedHeader({
      alg: 'HS256',
      typ: claims.approves ? END_USER_TOKEN_TYPE : TOKEN_TYPE,
      kid: vault.keyIds[0],
    })
    .setIssuedAt()
    .setExpirationTime(expiry)
    .sign(vault.writingKeyFor(PURPOSE));
  if (token.length > MAX_TOKEN_LENGTH) throw tooLong(claims);
  const isPinned = claims.user_id !== null || claims.session_id !== null;
  return {
    token,
    expires_at: new Date(expiry * 1000).toISOString(),
    warnings: isPinned ? [] : [PINNED_TO_NOBODY],
  };
}

function tooLong({ context = '', tools = true }: TokenClaims): Problem {
  return context.length > JSON.stringify(tools).length
    ? invalidField(
        '/context',
        'So long a context does not fit in a token. Set it on a session, and pin the token to that.',
      )
    : invalidField('/tools', 'So long a selector does not fit in a token. Name a toolset instead.');
}

/** Whether a bearer value says that it is one of Toolbooth's own tokens. */
export function isOwnToken(bearer: string): boolean {
  try {
    return [TOKEN_TYPE, END_USER_TOKEN_TYPE].includes(decodeProtectedHeader(bearer).typ ?? '');
  } catch {
    return false;
  }
}

export async function verifyToken(vault: Vault, token: string): Promise<TokenClaims & { exp?: number }> {
  try {
    const { kid = '', typ } = decodeProtectedHeader(token);
    const key = vault.keysFor(PURPOSE)[vault.keyIds.indexOf(kid)] ?? vault.writingKeyFor(PURPOSE);
    const expected = typ === END_USER_TOKEN_TYPE ? typ : TOKEN_TYPE;
    return (await jwtVerify<TokenClaims>(token, key, { algorithms: ['HS256'], typ: expected })).payload;
  } catch (error) {
    const expired = error instanceof errors.JWTExpired;
    throw new Problem('unauthenticated', expired ? 'The token has expired.' : 'The token is not valid.');
  }
}
