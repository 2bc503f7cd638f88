import { createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';
import { CompactSign, calculateJwkThumbprint } from 'jose';
import type { Jwks } from '../contract/audit.js';
import type { Database } from '../db/database.js';
import type { Vault } from '../db/vault.js';
import { type Claim, SIGNING_ALGORITHM } from './chain.js';

/** What turns 32 bytes into an Ed25519 private key in PKCS #8 (RFC 8410). */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');
const KEY_TYPE = { kty: 'OKP', crv: 'Ed25519' };

/** Signs seals and checkpoints with a key derived from the master key. It publishes the key before using it. */
export class Signer {
  private readonly privateKey: KeyObject;
  private keyId: string | undefined;

  constructor(
    private readonly db: Database,
    vault: Vault,
  ) {
    const key = Buffer.concat([PKCS8_PREFIX, vault.writingKeyFor('audit signing')]);
    this.privateKey = createPrivateKey({ key, format: 'der', type: 'pkcs8' });
  }

  async sign<Signed extends Claim>(typ: string, claim: Signed): Promise<string> {
    const kid = await this.publish();
    return new CompactSign(Buffer.from(JSON.stringify(claim)))
      .setProtectedHeader({ alg: SIGNING_ALGORITHM, typ, kid })
      .sign(this.privateKey);
  }

  /** Every key that has ever signed, newest first. */
  async publicKeys(): Promise<Jwks> {
    await this.publish();
    const rows = await this.db.prisma.signingKey.findMany({ orderBy: { created_at: 'desc' } });
    return {
      keys: rows.map((row) => ({
        kid: row.id,
        ...KEY_TYPE,
        alg: SIGNING_ALGORITHM,
        use: 'sig',
        x: row.public_key,
      })),
    };
  }

  private async publish(): Promise<string> {
    if (this.keyId !== undefined) return this.keyId;
    const { x = '' } = createPublicKey(this.privateKey).export({ format: 'jwk' });
    const id = await calculateJwkThumbprint({ ...KEY_TYPE, x });
    await this.db.prisma.signingKey.createMany({ data: { id, public_key: x }, skipDuplicates: true });
    this.keyId = id;
    return id;
  }
}
