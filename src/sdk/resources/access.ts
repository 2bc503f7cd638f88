// Tenants, keys, tokens and secrets.
import type {
  Key,
  KeyInput,
  KeyPatch,
  NewKey,
  ReplacedAdminKey,
  Token,
  TokenInput,
} from '../../contract/keys.js';
import type { Secret, SecretInput, SecretQuery } from '../../contract/secrets.js';
import type { PageQuery } from '../../contract/shapes.js';
import type { Tenant, TenantInput, TenantPatch, TenantWithKey } from '../../contract/tenants.js';
import type { Listing } from '../http/listing.js';
import { path, type RequestOptions, Resource, type WriteOptions } from '../http/transport.js';
import { Created } from './stored.js';

/** These take the operator's token as the key. */
export class Tenants extends Created<TenantInput, Tenant, PageQuery, TenantWithKey> {
  update(id: string, body: TenantPatch, options?: RequestOptions): Promise<Tenant> {
    return this.http.send('PATCH', path`/v1/tenants/${id}`, { ...options, body });
  }

  replaceAdminKey(id: string, options?: RequestOptions): Promise<ReplacedAdminKey> {
    return this.http.send('POST', path`/v1/tenants/${id}/keys`, options);
  }
}

export class Keys extends Created<KeyInput, Key, PageQuery, NewKey> {
  update(id: string, body: KeyPatch, options?: RequestOptions): Promise<Key> {
    return this.http.send('PATCH', path`/v1/keys/${id}`, { ...options, body });
  }
}

export class Tokens extends Resource {
  create(body: TokenInput, options?: RequestOptions): Promise<Token> {
    return this.http.send('POST', '/v1/tokens', { ...options, body, repeatable: true });
  }
}

/** Means that user's own value, and not the tenant's. */
type Owner = Pick<SecretQuery, 'user_id'>;

export class Secrets extends Resource {
  put(name: string, body: SecretInput, { user_id, ...options }: Owner & WriteOptions = {}): Promise<Secret> {
    return this.http.send('PUT', path`/v1/secrets/${name}`, { ...options, query: { user_id }, body });
  }

  list(query?: SecretQuery, options?: RequestOptions): Listing<Secret> {
    return this.http.list('/v1/secrets', query, options);
  }

  /** No route returns a secret's value. */
  get(name: string, { user_id, ...options }: Owner & RequestOptions = {}): Promise<Secret> {
    return this.http.send('GET', path`/v1/secrets/${name}`, { ...options, query: { user_id } });
  }

  delete(name: string, { user_id, ...options }: Owner & RequestOptions = {}): Promise<void> {
    return this.http.send('DELETE', path`/v1/secrets/${name}`, { ...options, query: { user_id } });
  }
}
