import { Problem } from '../contract/problem.js';
import type { Platform } from '../tenants/platform.js';

const PURPOSE = 'callbacks';

/** Whoever holds this URL may answer that one call. */
export function callbackUrl({ vault, publicUrl }: Platform, call: { tenant_id: string; id: string }): string {
  const subject = `${call.tenant_id}.${call.id}`;
  return `${publicUrl}/v1/callbacks/${subject}.${vault.sign(PURPOSE, subject)}`;
}

export function readCallbackToken({ vault }: Platform, token: string): { tenantId: string; id: string } {
  const [tenantId = '', id = '', ...signature] = token.split('.');
  if (!vault.verify(PURPOSE, `${tenantId}.${id}`, signature.join('.')))
    throw new Problem('not_found', 'This is not a callback URL that Toolbooth gave out. Use it whole.');
  return { tenantId, id };
}
