// What keeps a browser signed in. Only a secret's hash is stored, and a key's sign-in is no better than the key.

import { randomBytes } from 'node:crypto';
import { Problem } from '../contract/problem.js';
import type { Database, Transaction } from '../db/database.js';
import { Prisma } from '../db/generated/client.js';
import { deleteInParts } from '../db/in-parts.js';
import { parseStored, stringifyJson } from '../json/index.js';
import { sha256 } from '../runtime/digest.js';
import { hasPassed, secondsFromNow } from '../runtime/time.js';
import type { Authenticator, Credential } from './authenticate.js';
import type { Caller } from './caller.js';

export const COOKIE_SECONDS = 12 * 3600;
const LINK_SECONDS = 15 * 60;
export const SLACK_CODE_SECONDS = 10 * 60;

const SECONDS = { cookie: COOKIE_SECONDS, link: LINK_SECONDS, slack: SLACK_CODE_SECONDS };

/** Someone whom the tenant's identity provider vouched for. */
export type Person = Pick<Caller, 'role' | 'subject' | 'groups'>;
export type Holder = { keyId: string } | Person;

export interface SignIn {
  tenantId: string;
  holder: Holder;
}

/** Gives the secret that stands for the sign-in. */
export async function startSignIn(
  db: Database,
  kind: keyof typeof SECONDS,
  { tenantId, holder }: SignIn,
  secret = randomBytes(32).toString('base64url'),
): Promise<string> {
  await db.prisma.signIn.create({
    data: {
      hash: sha256(secret),
      tenant_id: tenantId,
      kind,
      holder: stringifyJson(holder),
      by_key: 'keyId' in holder,
      expires_at: secondsFromNow(SECONDS[kind]),
    },
  });
  return secret;
}

/** Says whether it was this request that ended it. */
export async function endSignIn(client: Transaction, secret: string): Promise<boolean> {
  return (await client.signIn.deleteMany({ where: { hash: sha256(secret) } })).count > 0;
}

/** For when the provider that vouched for them is changed or removed. */
export async function signOutPeople(tx: Transaction, tenantId: string): Promise<void> {
  for (const table of ['sign_ins', 'slack_links'])
    await deleteInParts(tx, table, Prisma.sql`tenant_id = ${tenantId} AND NOT by_key`);
}

export async function spendLink(db: Database, secret: string): Promise<SignIn> {
  const signIn = await liveSignIn(db, 'link', secret);
  if (signIn && (await endSignIn(db.prisma, secret))) return signIn;
  throw new Problem('unauthenticated', 'This link has been used, or has expired. Sign in with a key.');
}

export function credentialOfSignIn(authenticator: Authenticator, { tenantId, holder }: SignIn): Credential {
  if ('keyId' in holder) return authenticator.keyCredential(tenantId, holder.keyId);
  return { tenantId, holderIn: async () => ({ ...holder, keyId: null, userIds: null, token: null }) };
}

export async function callerOfCookie(
  db: Database,
  authenticator: Authenticator,
  secret: string,
): Promise<Caller> {
  const signIn = await liveSignIn(db, 'cookie', secret);
  if (!signIn) throw new Problem('unauthenticated', 'You are signed out. Sign in again.');
  const caller = await authenticator.callerFor(credentialOfSignIn(authenticator, signIn));
  // A stream asks again later, and so ends at sign-out.
  return { ...caller, refresh: () => callerOfCookie(db, authenticator, secret) };
}

export async function liveSignIn(
  db: Database,
  kind: keyof typeof SECONDS,
  secret: string,
): Promise<SignIn | undefined> {
  const row = await db.prisma.signIn.findUnique({ where: { hash: sha256(secret) } });
  if (row?.kind !== kind || hasPassed(row.expires_at)) return undefined;
  return { tenantId: row.tenant_id, holder: parseStored<Holder>(row.holder) };
}
