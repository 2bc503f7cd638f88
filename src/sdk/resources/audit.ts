import type { AuditRecord, Checkpoint, Jwks, Verification } from '../../contract/audit.js';
import type { Erasure, ErasureInput } from '../../contract/settings.js';
import { type RequestOptions, Resource, SLOW } from '../http/transport.js';

export class Audit extends Resource {
  /** The whole chain, one record at a time. */
  async *export(options: RequestOptions = {}): AsyncGenerator<AuditRecord> {
    for await (const line of this.http.lines('/v1/audit/export', options)) {
      if (line) yield this.http.parse<AuditRecord>(line);
    }
  }

  /** `checkpoint` is the `jws` of a saved one, which the chain must still contain. */
  verify(query?: { checkpoint?: string }, options?: RequestOptions): Promise<Verification> {
    return this.http.send('GET', '/v1/audit/verify', { ...options, ...SLOW, query });
  }

  checkpoint(options?: RequestOptions): Promise<Checkpoint> {
    return this.http.send('GET', '/v1/audit/checkpoint', options);
  }

  /** Every public key that has ever signed. */
  keys(options?: RequestOptions): Promise<Jwks> {
    return this.http.send('GET', '/.well-known/jwks.json', options);
  }
}

export class Erasures extends Resource {
  create(body: ErasureInput, options?: RequestOptions): Promise<Erasure> {
    return this.http.send('POST', '/v1/erasures', { ...options, ...SLOW, body });
  }
}
