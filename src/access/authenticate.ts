import { LRUCache } from 'lru-cache';
import type { Role } from '../contract/keys.js';
import { Problem } from '../contract/problem.js';
import type { Rows } from '../db/database.js';
import { groupCommit } from '../db/group-commit.js';
import { type JsonObject, parseStored } from '../json/index.js';
import { sha256 } from '../runtime/digest.js';
import { hasPassed } from '../runtime/time.js';
import type { Platform } from '../tenants/platform.js';
import type { Tenant } from '../tenants/tenant.js';
import type { TenantCache } from '../tenants/tenant-cache.js';
import type { Caller, TokenPins } from './caller.js';
import { KEY_PREFIX, storedKey } from './keys.js';
import { isOwnToken, verifyToken } from './tokens.js';

/** Something that a request proved it holds. Whether it is still good depends on the tenant's configuration. */
export interface Credential {
  tenantId: string;
  holderIn(tenant: Tenant): Promise<Omit<Caller, 'tenant' | 'refresh'>>;
}

const FIND_KEYS = {
  name: 'find_keys',
  text: 'SELECT id, tenant_id, hash FROM api_keys WHERE hash = ANY($1)',
};

type FoundKey = Pick<Rows.ApiKey, 'id' | 'tenant_id' | 'hash'>;

export class Authenticator {
  /** Which key a hash belongs to never changes, so this needs no invalidation. */
  private readonly keysByHash = new LRUCache<string, Credential>({ max: 50_000 });
  /** After a restart, hundreds of requests may bring one key at once. They share a statement, as wrong keys do. */
  private readonly readKey = groupCommit(async (hashes: string[]) => {
    const rows = await this.platform.db.run<FoundKey>(FIND_KEYS, [[...new Set(hashes)]]);
    return hashes.map((hash) => rows.find((row) => row.hash === hash));
  });

  constructor(
    private readonly platform: Platform,
    private readonly tenants: TenantCache,
    /** Reads the tokens of tenants' own identity providers, and refuses anything else. */
    private readonly identities: { credentialOf(bearer: string): Promise<Credential> },
  ) {}

  /**
   * With `fromCache`, the caller may reflect an older configuration. That is only for admission, whose
   * statement checks the version; a refusal is always confirmed against the database.
   */
  async authenticate(bearer: string, { fromCache = false } = {}): Promise<Caller> {
    const credential = await this.credentialOf(bearer);
    if (!fromCache) return this.callerFor(credential);
    const tenant = await this.tenants.known(credential.tenantId);
    return this.callerIn(tenant, credential).catch(() => this.callerFor(credential));
  }

  async callerFor(credential: Credential): Promise<Caller> {
    return this.callerIn(await this.tenants.current(credential.tenantId), credential);
  }

  keyCredential(tenantId: string, keyId: string, token: TokenPins | null = null): Credential {
    return {
      tenantId,
      holderIn: async (tenant) => {
        const key = await storedKey(this.platform.db, tenant, keyId);
        const name = token ? "The token's key" : 'The key';
        if (!key || key.revoked_at) throw new Problem('unauthenticated', `${name} has been revoked.`);
        if (hasPassed(key.expires_at)) throw new Problem('unauthenticated', `${name} has expired.`);
        const userIds = token?.userId ? [token.userId] : key.userIds;
        if (token?.approves) {
          if (!key.confirms_users) throw new Problem('unauthenticated', `${name} no longer confirms users.`);
          return { role: 'agent', subject: `user:${token.userId}`, groups: [], keyId, userIds, token };
        }
        return { role: key.role as Role, subject: key.subject, groups: key.groups, keyId, userIds, token };
      },
    };
  }

  private async callerIn(tenant: Tenant | undefined, credential: Credential): Promise<Caller> {
    if (!tenant) throw new Problem('unauthenticated', 'The tenant has been deleted.');
    const holder = await credential.holderIn(tenant);
    if (tenant.suspended) throw new Problem('tenant_suspended', 'The operator has suspended this tenant.');
    return { tenant, refresh: () => this.callerFor(credential), ...holder };
  }

  private credentialOf(bearer: string): Promise<Credential> {
    if (bearer.startsWith(KEY_PREFIX)) return this.findKey(sha256(bearer));
    if (isOwnToken(bearer)) return this.readToken(bearer);
    return this.identities.credentialOf(bearer);
  }

  private async findKey(hash: string): Promise<Credential> {
    const known = this.keysByHash.get(hash);
    if (known) return known;
    const row = await this.readKey(hash);
    if (!row) throw new Problem('unauthenticated', 'The key is not known.');
    const credential = this.keyCredential(row.tenant_id, row.id);
    this.keysByHash.set(hash, credential);
    return credential;
  }

  private async readToken(token: string): Promise<Credential> {
    const {
      tenant_id,
      key_id,
      session_id,
      user_id,
      tools,
      context,
      approves,
      exp = 0,
    } = await verifyToken(this.platform.vault, token);
    const { holderIn } = this.keyCredential(tenant_id, key_id, {
      sessionId: session_id,
      userId: user_id,
      approves,
      layer: tools === undefined ? null : { source: 'token', tools },
      ...(context !== undefined && { context: parseStored<JsonObject>(context) }),
    });
    return {
      tenantId: tenant_id,
      // A stream or a long poll asks again later, by when the token may have run out.
      holderIn: async (tenant) => {
        if (hasPassed(new Date(exp * 1000))) throw new Problem('unauthenticated', 'The token has expired.');
        return holderIn(tenant);
      },
    };
  }
}
