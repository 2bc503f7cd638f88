// The link that a failed call offers. It lets whoever holds it connect one user to one provider, for a while.
import { parseStored, stringifyJson } from '../../json/index.js';
import type { Platform } from '../../tenants/platform.js';

const PURPOSE = 'connect link';
const LIFE_MS = 60 * 60_000;

export interface Invitation {
  tenantId: string;
  provider: string;
  userId: string;
}

export function connectLink(
  { vault, publicUrl }: Platform,
  { tenantId, provider, userId }: Invitation,
): string {
  const terms = stringifyJson([tenantId, provider, userId, Date.now() + LIFE_MS]);
  const message = Buffer.from(terms).toString('base64url');
  return `${publicUrl}/oauth/connect/${message}.${vault.sign(PURPOSE, message)}`;
}

/** Undefined for a link that is forged or has expired. */
export function readConnectLink({ vault }: Platform, token: string): Invitation | undefined {
  const [message = '', signature = ''] = token.split('.');
  if (!vault.verify(PURPOSE, message, signature)) return undefined;
  const terms = Buffer.from(message, 'base64url').toString();
  const [tenantId, provider, userId, endsAt] = parseStored<[string, string, string, number]>(terms);
  return endsAt > Date.now() ? { tenantId, provider, userId } : undefined;
}
