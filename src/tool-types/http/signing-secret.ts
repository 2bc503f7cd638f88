// The `secret` of a webhook: a reference to a stored secret, or a literal that is kept encrypted.
import { invalidField } from '../../contract/problem.js';
import type { SecretReader } from '../../credentials/secret-reader.js';
import type { Vault } from '../../db/vault.js';
import { MASK, referencedSecret } from './secret-references.js';

interface Signed {
  url: string;
  secret?: string;
}

interface Sealing {
  vault: Vault;
  tenantId: string;
  /** What is stored now, if anything. */
  previous: Signed | undefined;
  /** Where the secret stands in the request. */
  pointer: string;
}

/** The secret as it is stored. An unchanged one stays the same text, so that it makes no new version. */
export function sealSigningSecret(
  { url, secret }: Signed,
  { vault, tenantId, previous, pointer }: Sealing,
): string | undefined {
  if (secret === undefined || referencedSecret(secret)) return secret;
  if (/\{\{\s*secrets?\b/.test(secret)) {
    throw invalidField(pointer, 'To use a stored secret, write ${{secrets.NAME}} and nothing else.');
  }
  const stored = previous?.secret && !referencedSecret(previous.secret) ? previous.secret : undefined;
  if (secret !== MASK) {
    return stored && vault.decrypt(tenantId, stored) === secret ? stored : vault.encrypt(tenantId, secret);
  }
  if (!previous || !stored) {
    throw invalidField(
      pointer,
      `"${MASK}" keeps a stored secret, and there is none. Send the secret itself.`,
    );
  }
  if (new URL(previous.url).origin !== new URL(url).origin) {
    throw invalidField(pointer, "The URL's origin has changed, so the secret is not kept. Send it again.");
  }
  return stored;
}

export function maskSigningSecret(stored: string): string {
  return referencedSecret(stored) ? stored : MASK;
}

export async function openSigningSecret(
  stored: string,
  secrets: SecretReader,
  destination: URL,
): Promise<string> {
  const name = referencedSecret(stored);
  return name === undefined ? secrets.decrypt(stored) : secrets.read(name, destination);
}
