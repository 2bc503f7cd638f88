// The link that a failed call offers. It lets whoever holds it give one connection its next tokens, for a while.
import type { Rows } from '../../db/database.js';
import { parseStored, stringifyJson } from '../../json/index.js';
import type { Platform } from '../../tenants/platform.js';

const PURPOSE = 'connect link';
const LIFE_MS = 60 * 60_000;

/** A link stays in transcripts, so it names the connection as it stood: new tokens or a deletion void it. */
export type Invitation = Pick<Rows.Connection, 'tenant_id' | 'id' | 'generation'>;

export function connectLink(
  { vault, publicUrl }: Platform,
  { tenant_id, id, generation }: Invitation,
): string {
  const terms = stringifyJson([tenant_id, id, generation, Date.now() + LIFE_MS]);
  const message = Buffer.from(terms).toString('base64url');
  return `${publicUrl}/oauth/connect/${message}.${vault.sign(PURPOSE, message)}`;
}

/** Undefined for a link that is forged or has expired. */
export function readConnectLink({ vault }: Platform, token: string): Invitation | undefined {
  const [message = '', signature = ''] = token.split('.');
  if (!vault.verify(PURPOSE, message, signature)) return undefined;
  const terms = Buffer.from(message, 'base64url').toString();
  const [tenant_id, id, generation, endsAt] = parseStored<[string, string, number, number]>(terms);
  return endsAt > Date.now() ? { tenant_id, id, generation } : undefined;
}
